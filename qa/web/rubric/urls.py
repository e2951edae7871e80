from django.urls import path

from qa.web.rubric import change, criteria, editor, facts, setup, tools, views

app_name = "rubric"
urlpatterns = [
    path("", views.index, name="index"),
    path("setup/", setup.setup, name="setup"),
    path("facts/", facts.facts, name="facts"),
    path("tools/", tools.tools, name="tools"),
    path("weights/", criteria.weights, name="weights"),
    path("criteria/", criteria.criterion, name="new_criterion"),
    path("criteria/<slug:key>/", criteria.criterion, name="criterion"),
    path("edit/", editor.edit, name="edit"),
    path("trials/<int:pk>/", change.trial_page, name="trial"),
    path("history/", views.history, name="history"),
    path("history/<int:number>/", views.version, name="version"),
    path("history/<int:number>.yaml", views.download, name="download"),
    path("rescore/", views.rescore, name="rescore"),
    path("rescore/status/", views.rescore_status, name="rescore_status"),
]
