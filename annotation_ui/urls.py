from django.urls import include, path, re_path
from django.views.generic import RedirectView

from annotation_ui import health, pictures
from annotation_ui.api.root import api
from annotation_ui.console.urls import console

urlpatterns = [
    path("s/<slug:token>/", include("annotation_ui.participant.urls")),
    re_path(r"^pictures/(?P<digest>[0-9a-f]{32})/(?P<file_name>[a-z.]+)$", pictures.picture, name="picture"),
    path("console/", console.urls),
    path("api/v1/", api.urls),
    path("healthz", health.alive, name="health"),
    path("readyz", health.ready, name="ready"),
    path("metrics", health.metrics, name="metrics"),
    path("", include("annotation_ui.downloads.urls")),
    path("", RedirectView.as_view(pattern_name="admin:index"), name="root"),
]
handler404 = "annotation_ui.participant.recovery.not_found"
handler500 = "annotation_ui.participant.recovery.server_error"
