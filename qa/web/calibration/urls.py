from django.urls import path

from qa.web.calibration import (
    acceptance,
    adjudication,
    criterion,
    judges,
    labels,
    overview,
    planted,
)

app_name = "calibration"
urlpatterns = [
    path("", overview.index, name="index"),
    path("scores/", overview.scores, name="scores"),
    path("misses/", overview.misses, name="misses"),
    path("criteria/<str:name>/", criterion.detail, name="criterion"),
    path("criteria/<str:name>/keep/", criterion.keep, name="keep"),
    path("labels/", labels.index, name="labels"),
    path("labels/import/", labels.upload, name="import"),
    path("labels/export/", labels.export, name="export"),
    path("labels/<int:pk>/retract/", labels.retract, name="retract"),
    path("labels/<int:pk>/rule/", adjudication.rule, name="rule"),
    path("calls/<int:pk>/", labels.of_call, name="call_labels"),
    path("adjudication/", adjudication.index, name="adjudication"),
    path("adjudication/next/", adjudication.next_label, name="adjudicate"),
    path("planted/", planted.index, name="planted"),
    path("planted/make/", planted.plant, name="plant"),
    path("planted/next/", planted.next_case, name="planted_case"),
    path("planted/<int:pk>/", planted.decide, name="decide"),
    path("acceptance/", acceptance.checklist, name="acceptance"),
    path("judges/", judges.index, name="judges"),
    path("judges/<int:pk>/", judges.detail, name="judge"),
    path("judges/<int:pk>/progress/", judges.progress, name="progress"),
    path("judges/<int:pk>/run/", judges.run, name="run"),
    path("judges/<int:pk>/current/", judges.make_current, name="make_current"),
    path("judges/<int:pk>/accept/", acceptance.accept, name="accept"),
    path("judges/<int:pk>/waive/", acceptance.waive, name="waive"),
    path("judges/<int:pk>/revoke/", acceptance.revoke, name="revoke"),
    path("judges/<int:pk>/limits/", acceptance.limits, name="limits"),
    path("runs/<int:pk>/stop/", judges.stop, name="stop"),
]
