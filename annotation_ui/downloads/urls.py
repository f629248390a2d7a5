from django.urls import path

from annotation_ui.downloads import files, pages

urlpatterns = [
    path("releases/<number:number>/", pages.release_page, name="release"),
    path("releases/<number:number>/all.zip", files.archive, name="release-archive"),
    path("releases/<number:number>/files/<path:path>", files.file, name="release-file"),
]
