from datetime import datetime
from typing import Any

import django_filters as filters
from django.db.models import F, Q, QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework.generics import GenericAPIView
from rest_framework.response import Response
from rest_framework.views import APIView

from qa.accounts.models import User
from qa.api.access import Request
from qa.api.agents import ByCallFilter
from qa.calls.filters import YesOrNoFilter
from qa.calls.models import Call, Scorecard
from scoring import scorecard as plain


class StoredDeduction(plain.Deduction):
    id: int = Field(description="Names it in a review.")


class StoredScorecard(plain.Scorecard):
    id: int
    agent: str
    current: bool = Field(description="False once rescoring has added a newer one.")
    created_at: datetime
    deductions: tuple[StoredDeduction, ...]


class ScorecardFilter(ByCallFilter):
    current = YesOrNoFilter(method="_current", label="Whether it is its call's latest.")
    status = filters.ChoiceFilter(choices=Call.Status.choices)

    def _current(self, cards: QuerySet[Scorecard], name: str, wanted: bool) -> QuerySet[Scorecard]:
        is_current = Q(call__scorecard=F("pk"))
        return cards.filter(is_current if wanted else ~is_current)


class ScorecardList(GenericAPIView[Scorecard]):
    queryset = Scorecard.objects.none()
    filterset_class = ScorecardFilter

    @extend_schema(responses=StoredScorecard)
    def get(self, request: Request) -> Response:
        """List scorecards, the newest first, with those that rescoring has replaced."""
        page = self.paginate_queryset(self.filter_queryset(_open_to(request.user)))
        return self.get_paginated_response([_record(card) for card in page or ()])


class ScorecardDetail(APIView):
    @extend_schema(responses=StoredScorecard)
    def get(self, request: Request, pk: int) -> Response:
        """Get a scorecard."""
        return Response(_record(get_object_or_404(_open_to(request.user), pk=pk)))


def _open_to(user: User) -> QuerySet[Scorecard]:
    return Scorecard.objects.open_to(user).with_deductions().prefetch_related("call__agent")


def _record(card: Scorecard) -> dict[str, Any]:
    record = card.to_plain(card.call).model_dump(mode="json")
    for deduction, row in zip(record["deductions"], card.cited_deductions, strict=True):
        deduction["id"] = row.pk
    return {
        "id": card.pk,
        "agent": card.call.agent.slug,
        "current": card.call.scorecard_id == card.pk,
        "created_at": card.created_at,
        **record,
    }
