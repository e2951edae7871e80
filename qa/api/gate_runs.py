from datetime import datetime
from typing import Any

import django_filters as filters
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field
from rest_framework import status
from rest_framework.generics import GenericAPIView
from rest_framework.response import Response
from rest_framework.views import APIView

from qa.api.access import Request
from qa.api.agents import AGENT, agent_filter, named_agent
from qa.releases import remote
from qa.releases.baselines import release_candidate
from qa.releases.models import GateOutcome, GateRun
from qa.releases.results import Keeper
from scoring.gate import Outcome
from scoring.gate.protocol import Briefing, Evaluate, GateRequest, PostedRuns, Progress
from scoring.gate.report import Report


class GateRunSummary(BaseModel):
    id: int
    agent: str
    candidate: str
    baseline: str
    state: str = Field(description="queued, running, stopped or finished.")
    verdict: Outcome | None
    reason: str
    created_at: datetime


class StoredGateRun(GateRunSummary):
    report: Report | None


class NewRelease(BaseModel):
    number: int


class GateRunFilter(filters.FilterSet):  # type: ignore[misc]
    agent = agent_filter()
    verdict = filters.ChoiceFilter(choices=GateOutcome.choices)


class GateRunList(GenericAPIView[GateRun]):
    queryset = GateRun.objects.none()
    filterset_class = GateRunFilter

    @extend_schema(responses=GateRunSummary)
    def get(self, request: Request) -> Response:
        """List gate runs, the newest first."""
        page = self.paginate_queryset(self.filter_queryset(GateRun.objects.for_lists()))
        return self.get_paginated_response([_summary(each) for each in page or ()])

    @extend_schema(parameters=[AGENT], request=GateRequest, responses=Briefing)
    def post(self, request: Request) -> Response:
        """Open a gate run whose agents you will run yourself, or find the one already made.

        `callqa release_gate --server URL` does this and the steps that follow.
        """
        given = GateRequest.model_validate(request.data)
        gate_run = remote.open_remote(agent=named_agent(request), request=given, user=request.user)
        return Response(remote.briefing(gate_run).model_dump(mode="json"))


class GateRunDetail(APIView):
    @extend_schema(responses=StoredGateRun)
    def get(self, request: Request, pk: int) -> Response:
        """Get a gate run with its report."""
        gate_run = get_object_or_404(GateRun, pk=pk)
        return Response(_summary(gate_run) | {"report": gate_run.report_data})


class GateRunRuns(APIView):
    @extend_schema(request=PostedRuns, responses={204: None})
    def post(self, request: Request, pk: int) -> Response:
        """Add runs that the gate asked for. Posting one again is harmless."""
        gate_run = get_object_or_404(GateRun, pk=pk)
        runs = PostedRuns.model_validate(request.data).runs
        remote.accept_runs(gate_run=gate_run, runs=runs, user=request.user)
        return Response(status=status.HTTP_204_NO_CONTENT)


class GateRunEvaluate(APIView):
    @extend_schema(request=Evaluate, responses=Progress)
    def post(self, request: Request, pk: int) -> Response:
        """Apply the rule to the runs so far, and get the next round's runs or the verdict."""
        gate_run = get_object_or_404(GateRun, pk=pk)
        wanted = Keeper(gate_run).settle(Evaluate.model_validate(request.data).problem)
        progress = Progress(wanted=wanted, report=None if wanted else gate_run.report)
        return Response(progress.model_dump(mode="json"))


class GateRunPromote(APIView):
    @extend_schema(request=None, responses=NewRelease)
    def post(self, request: Request, pk: int) -> Response:
        """Make the candidate the baseline, if its pass or an admin's override still holds."""
        release = release_candidate(gate_run=get_object_or_404(GateRun, pk=pk), user=request.user)
        return Response(NewRelease(number=release.number).model_dump())


def _summary(gate_run: GateRun) -> dict[str, Any]:
    return {
        "id": gate_run.pk,
        "agent": gate_run.agent.slug,
        "candidate": str(gate_run.candidate),
        "baseline": str(gate_run.baseline),
        "state": gate_run.state,
        "verdict": gate_run.verdict or None,
        "reason": gate_run.reason if gate_run.verdict else "",
        "created_at": gate_run.created_at,
    }
