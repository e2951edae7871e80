from django.db import transaction
from drf_spectacular.utils import OpenApiExample, extend_schema
from pydantic import BaseModel, Field, RootModel
from rest_framework import status
from rest_framework.response import Response
from rest_framework.views import APIView

from qa.api.access import Request
from qa.api.agents import AGENT, named_agent
from qa.calls.storing import store_evidence
from scoring.evidence import Evidence

MAX_EVENTS = 100

_EXAMPLE = {
    "call_id": "c-1042",
    "tool_calls": [{"name": "create_job", "id": "job-1", "result": {"job_id": 880231}}],
    "final_state": {"outcome": "booked"},
}


class Events(RootModel[list[Evidence]]):
    root: list[Evidence] = Field(min_length=1, max_length=MAX_EVENTS)


class ReceivedEvent(BaseModel):
    call_id: str = Field(description="The id of the call that it joined, or else the id given.")
    waiting: bool = Field(description="The call has not arrived yet. The event is kept for it.")


class EventReceipt(BaseModel):
    events: list[ReceivedEvent]


class EventList(APIView):
    @extend_schema(
        parameters=[AGENT],
        request=Evidence,
        responses={202: EventReceipt},
        examples=[OpenApiExample("A job was created", _EXAMPLE, request_only=True)],
    )
    def post(self, request: Request) -> Response:
        """Report what your own service did on a call, before or after its transcript arrives.

        The body is one event, or a list of up to 100 that is kept or refused as a whole.
        Sending an event again is harmless.
        """
        agent = named_agent(request)
        if isinstance(request.data, list):
            events = Events.model_validate(request.data).root
        else:
            events = [Evidence.model_validate(request.data)]
        with transaction.atomic():
            calls = [store_evidence(agent=agent, evidence=event) for event in events]
        received = [
            ReceivedEvent(call_id=call.external_id if call else event.call_id, waiting=not call)
            for event, call in zip(events, calls, strict=True)
        ]
        return Response(EventReceipt(events=received).model_dump(), status.HTTP_202_ACCEPTED)
