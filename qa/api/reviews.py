import django_filters as filters
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.generics import GenericAPIView
from rest_framework.response import Response
from rest_framework.views import APIView

from qa.accounts.models import Role, User
from qa.api.access import Request
from qa.api.agents import ByCallFilter
from qa.calls.filters import YesOrNoFilter
from qa.calls.models import Call
from qa.reviews.models import Finding, Review
from qa.reviews.services import Decisions, save_review, undo_review
from scoring.errors import InputError


class FindingSerializer(serializers.ModelSerializer[Finding]):
    class Meta:
        model = Finding
        fields = ["deduction", "criterion", "decision", "reason", "turns", "tool_calls"]


class ReviewSerializer(serializers.ModelSerializer[Review]):
    agent = serializers.CharField(source="call.agent.slug")
    call_id = serializers.CharField(source="call.external_id")
    reviewer = serializers.CharField(source="reviewer.username")
    findings = FindingSerializer(many=True)

    class Meta:
        model = Review
        fields = [
            *("id", "agent", "call_id", "scorecard", "reviewer", "score", "band", "note"),
            *("findings", "created_at", "undone_at"),
        ]


class ReviewFilter(ByCallFilter):
    reviewer = filters.CharFilter("reviewer__username", label="A username.")
    since = filters.IsoDateTimeFilter("created_at", "gte", label="Saved at this time or later.")
    current = YesOrNoFilter(method="_current", label="Whether it is neither undone nor replaced.")

    def _current(self, reviews: QuerySet[Review], name: str, wanted: bool) -> QuerySet[Review]:
        current = Review.objects.open_to(self.request.user).current()
        return reviews.filter(pk__in=current) if wanted else reviews.exclude(pk__in=current)


class ReviewList(GenericAPIView[Review]):
    queryset = Review.objects.none()
    filterset_class = ReviewFilter
    write_role = Role.REVIEWER

    @extend_schema(responses=ReviewSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List reviews, the newest first, with those that were undone or replaced."""
        page = self.paginate_queryset(self.filter_queryset(_open_to(request.user)))
        return self.get_paginated_response(ReviewSerializer(page, many=True).data)

    @extend_schema(request=Decisions, responses={201: ReviewSerializer})
    def post(self, request: Request) -> Response:
        """Review a scorecard, with a decision under the id of each of its deductions."""
        decisions = Decisions.model_validate(request.data)
        calls = Call.objects.with_blindness(request.user)
        if (call := calls.filter(scorecards=decisions.scorecard).first()) is None:
            raise InputError(f"There is no scorecard {decisions.scorecard}.")
        review = save_review(call=call, reviewer=request.user, decisions=decisions)
        return Response(ReviewSerializer(review).data, status.HTTP_201_CREATED)


class ReviewDetail(APIView):
    @extend_schema(responses=ReviewSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """Get a review."""
        return Response(ReviewSerializer(get_object_or_404(_open_to(request.user), pk=pk)).data)


class ReviewUndo(APIView):
    write_role = Role.REVIEWER

    @extend_schema(request=None, responses=ReviewSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Withdraw your review, or as an admin anyone's. It stays in the history."""
        review = get_object_or_404(_open_to(request.user), pk=pk)
        undo_review(review=review, user=request.user)
        review.refresh_from_db(fields=["undone_at"])
        return Response(ReviewSerializer(review).data)


def _open_to(user: User) -> QuerySet[Review]:
    return Review.objects.open_to(user).prefetch_related("call__agent", "reviewer", "findings")
