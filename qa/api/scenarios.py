from typing import Any

import django_filters as filters
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiExample, extend_schema
from rest_framework import serializers, status
from rest_framework.generics import GenericAPIView
from rest_framework.response import Response
from rest_framework.views import APIView

from qa.accounts.models import Role, User
from qa.api.access import Request
from qa.api.agents import AGENT, agent_filter, named_agent
from qa.calls.filters import YesOrNoFilter
from qa.scenarios.edits import create_scenario
from qa.scenarios.models import Scenario

_EXAMPLE = """\
name: question-hours-sunday
clock: 2026-07-14T11:00:00-05:00
conversation:
  lines: ["Are you open on Sunday?"]
expect:
  writes: {exactly: []}
"""


class ScenarioSerializer(serializers.ModelSerializer[Scenario]):
    agent = serializers.CharField(source="agent.slug")

    class Meta:
        model = Scenario
        fields = [
            *("agent", "name", "description", "state", "safety_critical", "intent", "tags"),
            *("origin", "criterion", "quarantine_reason", "quarantined_until", "version"),
            *("fingerprint", "text", "created_at"),
        ]


class NewScenarioSerializer(serializers.Serializer[Any]):
    text = serializers.CharField(trim_whitespace=False, help_text="The scenario's YAML file.")


class ScenarioFilter(filters.FilterSet):  # type: ignore[misc]
    agent = agent_filter()
    state = filters.MultipleChoiceFilter(choices=Scenario.State.choices, distinct=False)
    intent = filters.CharFilter()
    tag = filters.CharFilter(method="_tagged")
    safety_critical = YesOrNoFilter()

    def _tagged(self, scenarios: QuerySet[Scenario], name: str, tag: str) -> QuerySet[Scenario]:
        return scenarios.filter(tags__contains=[tag])


class ScenarioList(GenericAPIView[Scenario]):
    queryset = Scenario.objects.none()
    filterset_class = ScenarioFilter
    write_role = Role.REVIEWER

    @extend_schema(responses=ScenarioSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List scenarios by name. One made from a call is left out until its text is approved."""
        page = self.paginate_queryset(self.filter_queryset(_open_to(request.user).order_by("name")))
        return self.get_paginated_response(ScenarioSerializer(page, many=True).data)

    @extend_schema(
        parameters=[AGENT],
        request=NewScenarioSerializer,
        responses={201: ScenarioSerializer},
        examples=[OpenApiExample("A question", {"text": _EXAMPLE}, request_only=True)],
    )
    def post(self, request: Request) -> Response:
        """Add a scenario, as a draft."""
        agent, new = named_agent(request), NewScenarioSerializer(data=request.data)
        new.is_valid(raise_exception=True)
        scenario = create_scenario(agent=agent, user=request.user, **new.validated_data)
        return Response(ScenarioSerializer(scenario).data, status.HTTP_201_CREATED)


class ScenarioDetail(APIView):
    @extend_schema(parameters=[AGENT], responses=ScenarioSerializer)
    def get(self, request: Request, name: str) -> Response:
        """Get a scenario by its name."""
        scenario = get_object_or_404(_open_to(request.user), agent=named_agent(request), name=name)
        return Response(ScenarioSerializer(scenario).data)


def _open_to(user: User) -> QuerySet[Scenario]:
    return Scenario.objects.shareable().open_to(user).select_related("agent")
