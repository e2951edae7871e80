"""Which agent, and which of its calls, a request is about."""

from typing import Any

import django_filters as filters
from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request

from qa.agents.models import DEFAULT_AGENT, Agent
from qa.agents.services import get_agent
from qa.api.strict_filters import refuse_unknown_parameters
from scoring.storable import storable

AGENT = OpenApiParameter("agent", default=DEFAULT_AGENT, description="The agent's slug.")


def named_agent(request: Request, *other_parameters: str) -> Agent:
    refuse_unknown_parameters(request, {"agent", *other_parameters})
    return get_agent(storable(request.query_params.get("agent", DEFAULT_AGENT)))


def agent_filter(field_name: str = "agent") -> filters.ModelChoiceFilter:
    return filters.ModelChoiceFilter(
        field_name, queryset=Agent.objects.all(), to_field_name="slug", label="The agent's slug."
    )


class ByCallFilter(filters.FilterSet):  # type: ignore[misc]
    """For rows that belong to a call."""

    agent = agent_filter("call__agent")
    call_id = filters.CharFilter(method="_of_call", label="The call's id.")

    def _of_call(self, rows: QuerySet[Any], name: str, call_id: str) -> QuerySet[Any]:
        # Naming every agent lets PostgreSQL use the index on agent and id.
        return rows.filter(call__agent__in=Agent.objects.all(), call__external_id=call_id)
