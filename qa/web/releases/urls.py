from django.urls import path

from qa.web.releases import actions, views

app_name = "releases"
urlpatterns = [
    path("", views.gate_runs, name="list"),
    path("baselines/", views.baselines, name="baselines"),
    path("runs/<int:pk>/", views.gate_run, name="run"),
    path("runs/<int:pk>/progress/", views.progress, name="progress"),
    path("runs/<int:pk>/scenarios/<slug:name>/", views.side_by_side, name="scenario"),
    path("runs/<int:pk>/resume/", actions.resume, name="resume"),
    path("runs/<int:pk>/promote/", actions.promote, name="promote"),
    path("runs/<int:pk>/override/", actions.override, name="override"),
]
