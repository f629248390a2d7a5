from django.urls import path

from annotation_ui.participant import entrance, views

app_name = "participant"
urlpatterns = [
    path("", views.home, name="home"),
    path("task/<number:assignment_id>/", views.answer, name="answer"),
    path("consent/", entrance.consent, name="consent"),
    path("tutorial/<number:attempt>/", views.tutorial, name="tutorial"),
    path("same-person/", views.same_person, name="same-person"),
    path("still-here/", views.still_here, name="still-here"),
    path("attention/<number:number>/", views.attention, name="attention"),
    path("stop-waiting/", views.stop_waiting, name="stop-waiting"),
    path("questions/", views.questions, name="questions"),
    path("finish/", views.finish, name="finish"),
    path("withdraw/", views.withdraw, name="withdraw"),
    path("about/", views.about, name="about"),
]
