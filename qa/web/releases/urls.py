from django.urls import path

from qa.web.releases import actions, changes, description, views

app_name = "releases"
urlpatterns = [
    path("", views.gate_runs, name="list"),
    path("baselines/", views.baselines, name="baselines"),
    path("change/", changes.change, name="change"),
    path("describe/", description.describe, name="describe"),
    path("describe/export/", description.read, name="read_export"),
    path("runs/<int:pk>/", views.gate_run, name="run"),
    path("runs/<int:pk>/progress/", views.progress, name="progress"),
    path("runs/<int:pk>/scenarios/<slug:name>/", views.side_by_side, name="scenario"),
    path("runs/<int:pk>/resume/", actions.resume, name="resume"),
    path("runs/<int:pk>/cancel/", actions.cancel, name="cancel"),
    path("runs/<int:pk>/promote/", actions.promote, name="promote"),
    path("runs/<int:pk>/override/", actions.override, name="override"),
]
