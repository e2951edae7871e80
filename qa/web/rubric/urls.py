from django.urls import path

from qa.web.rubric import editor, views

app_name = "rubric"
urlpatterns = [
    path("", views.index, name="index"),
    path("setup/", views.index, name="setup"),
    path("edit/", editor.edit, name="edit"),
    path("history/", views.history, name="history"),
    path("history/<int:number>/", views.version, name="version"),
    path("history/<int:number>.yaml", views.download, name="download"),
    path("tools/", views.save_tools, name="tools"),
    path("rescore/", views.rescore, name="rescore"),
    path("rescore/status/", views.rescore_status, name="rescore_status"),
]
