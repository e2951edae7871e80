from collections.abc import Sequence
from itertools import islice
from typing import Any

from django.http import Http404
from drf_spectacular.utils import OpenApiExample, extend_schema
from pydantic import BaseModel, Field
from rest_framework import status
from rest_framework.generics import GenericAPIView
from rest_framework.parsers import MultiPartParser
from rest_framework.response import Response
from rest_framework.views import APIView

from qa.addresses import public_url
from qa.api.access import Request
from qa.api.agents import AGENT, named_agent
from qa.api.errors import Conflict, TooLarge
from qa.api.parsers import posted_file
from qa.api.schema import file_body
from qa.calls.exports import export_batch
from qa.calls.imports import ImportReport, import_records
from qa.calls.models import Call, CallQuerySet
from qa.calls.standing import StandingVerdict
from qa.calls.storing import Arrival, Result, find_call
from qa.meaning.filters import MeaningFilter
from scoring import call as plain
from scoring.errors import MAX_CAUSES_SHOWN, InputError
from scoring.formats import read_calls
from scoring.scorecard import Scorecard
from scoring.storable import storable

MAX_RECORDS = 10_000
MAX_LIVE_RECORDS = 50
"""A larger request is a backfill, and is scored behind the calls that are just ending."""

_EXAMPLE = {
    "id": "c-1042",
    "turns": [
        {"speaker": "agent", "text": "How can I help?"},
        {"speaker": "caller", "text": "What time do you open?"},
        {"speaker": "agent", "text": "We open at eight."},
    ],
}


class CurrentScorecard(Scorecard):
    """The machine's, with what stands once people's decisions are counted."""

    reviewed_score: float | None
    standing: StandingVerdict


class StoredCall(plain.Call):
    """The call format, with what callqa made of the call."""

    agent: str
    kind: Call.Kind
    blind: bool = Field(description="It awaits a blind audit, so its scorecard is kept from you.")
    page: str = Field(description="Where a person can read it.")
    scorecard: CurrentScorecard | None = Field(description="Null until it is scored.")


class ReceivedCall(BaseModel):
    id: str
    result: Result


class Receipt(BaseModel):
    calls: list[ReceivedCall] = Field(description="One for each record that could be read.")
    unreadable: int
    problems: list[str] = Field(description="The first unreadable records and conflicts.")


class _Filter(MeaningFilter):
    def scope(self) -> CallQuerySet:
        calls = super().scope()
        if self.problem:  # An empty list would say that no call is near.
            raise InputError(self.problem)
        return calls


class CallList(GenericAPIView[Call]):
    queryset = Call.objects.none()
    filterset_class = _Filter
    parser_classes = [MultiPartParser]

    @extend_schema(responses=StoredCall)
    def get(self, request: Request) -> Response:
        """List calls, each with its current scorecard.

        A filter or order that tells of the verdict leaves out the calls that are blind to you.
        """
        calls = Call.objects.with_blindness(request.user).prefetch_related("agent")
        page = self.paginate_queryset(self.filter_queryset(calls))
        return self.get_paginated_response(_records(request, page or []))

    @extend_schema(
        parameters=[AGENT],
        request=file_body(plain.Call),
        responses=dict.fromkeys((200, 201, 207), Receipt),
        examples=[OpenApiExample("One call", _EXAMPLE, request_only=True)],
    )
    def post(self, request: Request) -> Response:
        """Store one call or many, in any format that `import_calls` reads, and queue them.

        201: at least one is new. 200: all were known. 207: some were stored, and `problems`
        names the others. Sending a call again is harmless.
        """
        agent = named_agent(request)
        records = list(islice(read_calls(posted_file(request)), MAX_RECORDS + 1))
        if len(records) > MAX_RECORDS:
            raise TooLarge(f"The limit for a request is {MAX_RECORDS:,} calls. Send it in parts.")
        arrivals: list[Arrival] = []
        report = import_records(
            agent=agent,
            records=records,
            bulk=len(records) > MAX_LIVE_RECORDS,
            on_arrival=arrivals.append,
        )
        if report.counts["conflict"] == len(arrivals):
            causes = "\n".join(report.problems[:MAX_CAUSES_SHOWN])
            raise Conflict(causes) if arrivals else InputError(causes)
        receipt = Receipt(
            calls=[ReceivedCall(id=each.call_id, result=each.result) for each in arrivals],
            unreadable=report.bad_records,
            problems=report.problems,
        )
        return Response(receipt.model_dump(), status=_status(report))


class CallDetail(APIView):
    @extend_schema(parameters=[AGENT], responses=StoredCall)
    def get(self, request: Request, call_id: str) -> Response:
        """Get a call by its id, or by an alias such as its CallSid."""
        agent = named_agent(request)
        if (call := find_call(agent, [storable(call_id)])) is None:
            raise Http404(f"The agent {agent.slug} has no such call. Name another with ?agent=.")
        calls = agent.calls.filter(pk=call.pk).with_blindness(request.user)
        return Response(_records(request, list(calls))[0])


def _records(request: Request, calls: Sequence[Call]) -> list[dict[str, Any]]:
    return [
        record
        | {
            "agent": call.agent.slug,
            "kind": call.kind,
            "blind": call.is_blind,
            "page": public_url(request, call.get_absolute_url()),
        }
        for call, record in zip(calls, export_batch(calls), strict=True)
    ]


def _status(report: ImportReport) -> int:
    if report.has_problems:
        return status.HTTP_207_MULTI_STATUS
    return status.HTTP_201_CREATED if report.counts["created"] else status.HTTP_200_OK
