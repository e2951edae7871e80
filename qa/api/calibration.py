from typing import Any, Literal

from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, ConfigDict, Field
from rest_framework.response import Response
from rest_framework.views import APIView

from qa.agents.judges import current_judge
from qa.api.access import Request
from qa.api.agents import AGENT, named_agent
from qa.gold.measurement import measure
from qa.gold.reports import as_json


class CriterionFigures(BaseModel):
    """Positive means failure. Rates run from 0 to 1, and are null where undefined."""

    model_config = ConfigDict(extra="allow")

    tp: float
    fp: float
    fn: float
    tn: float
    precision: float | None
    recall: float | None
    agreement: float | None
    kappa: float | None
    false_pass: float | None
    false_pass_upper: float | None
    status: Literal["accepted", "rejected", "not_enough_evidence"]


class Calibration(BaseModel):
    agent: str
    judge: str
    accepted: bool
    waivers: list[dict[str, Any]]
    versions_seen: int = Field(description="Judge versions that have been measured on the labels.")
    not_judged: int = Field(description="Gold calls that this version has not judged.")
    criteria: dict[str, CriterionFigures]


class CalibrationDetail(APIView):
    @extend_schema(parameters=[AGENT], responses=Calibration)
    def get(self, request: Request) -> Response:
        """Measure the agent's current judge on its gold labels, as `calibrate --json` does."""
        return Response(as_json(measure(current_judge(named_agent(request)))))
