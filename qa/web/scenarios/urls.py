from django.urls import path

from qa.web.scenarios import actions, editor, sources, views

app_name = "scenarios"
urlpatterns = [
    path("", views.scenario_list, name="list"),
    path("coverage/", sources.coverage, name="coverage"),
    path("new/", editor.new, name="new"),
    path("promote/<int:pk>/", sources.promote, name="promote"),
    path("propose/", sources.propose, name="propose"),
    path("runs/<int:pk>/", views.run_detail, name="run"),
    path("<int:pk>/", views.detail, name="detail"),
    path("<int:pk>/download/", views.download, name="download"),
    path("<int:pk>/edit/", editor.edit, name="edit"),
    path("<int:pk>/edit/file/", editor.edit, {"as_file": True}, name="edit_file"),
    path("<int:pk>/history/", views.history, name="history"),
    path("<int:pk>/proof/", views.proof, name="proof"),
    path("<int:pk>/results/", views.results, name="results"),
    path("<int:pk>/run/", actions.run, name="start_run"),
    path("<int:pk>/protect/", actions.protect, name="protect"),
    path("<int:pk>/quarantine/", actions.quarantine, name="quarantine"),
    path("<int:pk>/lift/", actions.end_quarantine, name="end_quarantine"),
    path("<int:pk>/retire/", actions.retire, name="retire"),
    path("<int:pk>/restore/", actions.restore, name="restore"),
    path("<int:pk>/delete/", actions.delete, name="delete"),
]
