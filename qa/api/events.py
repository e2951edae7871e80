from drf_spectacular.utils import OpenApiExample, extend_schema
from pydantic import BaseModel, Field
from rest_framework import status
from rest_framework.response import Response
from rest_framework.views import APIView

from qa.api.access import Request
from qa.api.agents import AGENT, named_agent
from qa.ingest.records import receive_record
from scoring.evidence import Evidence

_EXAMPLE = {
    "call_id": "c-1042",
    "tool_calls": [{"name": "create_job", "id": "job-1", "result": {"job_id": 880231}}],
    "final_state": {"outcome": "booked"},
}


class EventReceipt(BaseModel):
    call_id: str | None = Field(
        description="The call that it joined. Null if that has yet to arrive: it is kept for it."
    )


class EventList(APIView):
    @extend_schema(
        parameters=[AGENT],
        request=Evidence,
        responses={202: EventReceipt},
        examples=[OpenApiExample("A job was created", _EXAMPLE, request_only=True)],
    )
    def post(self, request: Request) -> Response:
        """Report what your own service did on a call, before or after its transcript arrives.

        Sending an event again is harmless. One that is refused is shown on the Connections page.
        """
        call = receive_record(agent=named_agent(request), data=request.data, user=request.user)
        receipt = EventReceipt(call_id=call.external_id if call else None)
        return Response(receipt.model_dump(), status.HTTP_202_ACCEPTED)
