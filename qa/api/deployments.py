from typing import Annotated

import django_filters as filters
from drf_spectacular.utils import extend_schema
from pydantic import AwareDatetime, Field
from rest_framework import serializers, status
from rest_framework.generics import ListAPIView, RetrieveAPIView
from rest_framework.response import Response

from qa.api.access import Request
from qa.api.agents import AGENT, agent_filter, named_agent
from qa.deployments.models import Deployment
from qa.fixes.deployment_records import record_deployment
from qa.fixes.models import Fix
from qa.releases.models import Candidate
from scoring.call import MAX_NAME_LENGTH
from scoring.errors import InputError
from scoring.section import Section

Key = Annotated[int, Field(ge=1, lt=2**63)]
DEPLOYMENTS = Deployment.objects.select_related("agent").prefetch_related("fixes")


class NewDeployment(Section):
    version: str = Field(
        min_length=1, max_length=MAX_NAME_LENGTH, description="The `agent_version` of its calls."
    )
    live_at: AwareDatetime | None = Field(default=None, description="By default, now.")
    gate_run: Key | None = Field(default=None, description="A gate run of what was deployed.")
    fixes: list[Key] = Field(default=[], max_length=100)
    note: str = Field(default="", max_length=200)


class DeployedFixSerializer(serializers.ModelSerializer[Fix]):
    class Meta:
        model = Fix
        fields = ["id", "title", "verdict", "sentence"]


class DeploymentSerializer(serializers.ModelSerializer[Deployment]):
    agent = serializers.CharField(source="agent.slug")
    fixes = DeployedFixSerializer(many=True)
    state = serializers.CharField(help_text=", ".join(Deployment.State.values))
    method = serializers.CharField(help_text=", ".join(Deployment.Method.values))

    class Meta:
        model = Deployment
        fields = [
            *("id", "agent", "version", "method", "state", "live_at", "gate_run", "reverts"),
            *("fixes", "note", "problem", "branch", "traffic_share"),
        ]


class DeploymentFilter(filters.FilterSet):  # type: ignore[misc]
    agent = agent_filter()


class DeploymentList(ListAPIView[Deployment]):
    """List deployments and rollbacks, the newest first, with their fixes' verdicts."""

    queryset = DEPLOYMENTS
    serializer_class = DeploymentSerializer
    filterset_class = DeploymentFilter

    @extend_schema(parameters=[AGENT], request=NewDeployment, responses={201: DeploymentSerializer})
    def post(self, request: Request) -> Response:
        """Record a deployment that is live. Posting the same version again adds to it.

        With another `live_at`, it corrects the time.
        """
        agent, new = named_agent(request), NewDeployment.model_validate(request.data)
        fixes = agent.fixes.in_bulk(new.fixes)
        if unknown := set(new.fixes) - fixes.keys():
            raise InputError(f"fixes: {agent.slug} has no fix {min(unknown)}.")
        candidate = Candidate.objects.filter(agent=agent, gate_runs=new.gate_run or 0).first()
        if new.gate_run and candidate is None:
            raise InputError(f"gate_run: {agent.slug} has no gate run {new.gate_run}.")
        deployment = record_deployment(
            agent=agent,
            user=request.user,
            version=new.version,
            live_at=new.live_at,
            candidate=candidate,
            fixes=list(fixes.values()),
            note=new.note,
        )
        return Response(DeploymentSerializer(deployment).data, status.HTTP_201_CREATED)


class DeploymentDetail(RetrieveAPIView[Deployment]):
    """Read a deployment."""

    queryset = DEPLOYMENTS
    serializer_class = DeploymentSerializer
