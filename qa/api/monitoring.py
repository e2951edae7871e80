from typing import Any

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from pydantic import BaseModel
from rest_framework import request
from rest_framework.response import Response
from rest_framework.views import APIView

from qa.api.access import Request
from qa.hosting.metrics import ReadingsCollector
from qa.hosting.readings import Readings, take_readings


class Health(BaseModel):
    agents: list[Readings]


class HealthDetail(APIView):
    @extend_schema(responses=Health)
    def get(self, request: Request) -> Response:
        """Get each agent's backlog, oldest unscored call, judge errors and spend."""
        return Response(Health(agents=take_readings()).model_dump())


class Metrics(APIView):
    schema = None

    def perform_content_negotiation(self, request: request.Request, force: bool = False) -> Any:
        """A scraper need not accept JSON, which only a refusal is written in."""
        return super().perform_content_negotiation(request, force=True)

    def get(self, request: Request) -> HttpResponse:
        text = generate_latest(ReadingsCollector())
        return HttpResponse(text, content_type=CONTENT_TYPE_PLAIN_0_0_4)
