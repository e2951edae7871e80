from django.urls import URLPattern, URLResolver, path

from qa.api import (
    calibration,
    calls,
    deployments,
    events,
    gate_runs,
    gold_labels,
    index,
    monitoring,
    reviews,
    scenarios,
    scorecards,
)

app_name = "api"
urlpatterns: list[URLPattern | URLResolver] = [
    path("", index.reference, name="reference"),
    path("schema/", index.schema, name="schema"),
    path("calls/", calls.CallList.as_view(), name="calls"),
    path("calls/<path:call_id>/", calls.CallDetail.as_view(), name="call"),
    path("events/", events.EventList.as_view(), name="events"),
    path("scorecards/", scorecards.ScorecardList.as_view(), name="scorecards"),
    path("scorecards/<int:pk>/", scorecards.ScorecardDetail.as_view(), name="scorecard"),
    path("reviews/", reviews.ReviewList.as_view(), name="reviews"),
    path("reviews/<int:pk>/", reviews.ReviewDetail.as_view(), name="review"),
    path("reviews/<int:pk>/undo/", reviews.ReviewUndo.as_view(), name="review_undo"),
    path("gold-labels/", gold_labels.GoldLabelList.as_view(), name="gold_labels"),
    path("calibration/", calibration.CalibrationDetail.as_view(), name="calibration"),
    path("scenarios/", scenarios.ScenarioList.as_view(), name="scenarios"),
    path("scenarios/<slug:name>/", scenarios.ScenarioDetail.as_view(), name="scenario"),
    path("deployments/", deployments.DeploymentList.as_view(), name="deployments"),
    path("deployments/<int:pk>/", deployments.DeploymentDetail.as_view(), name="deployment"),
    path("gate-runs/", gate_runs.GateRunList.as_view(), name="gate_runs"),
    path("gate-runs/<int:pk>/", gate_runs.GateRunDetail.as_view(), name="gate_run"),
    path("gate-runs/<int:pk>/runs/", gate_runs.GateRunRuns.as_view(), name="gate_run_runs"),
    path("gate-runs/<int:pk>/evaluate/", gate_runs.GateRunEvaluate.as_view(), name="gate_evaluate"),
    path("gate-runs/<int:pk>/promote/", gate_runs.GateRunPromote.as_view(), name="gate_promote"),
    path("health/", monitoring.HealthDetail.as_view(), name="health"),
    path("<path:rest>", index.no_such_route, name="not_found"),
]
