from typing import Any, Literal

import django_filters as filters
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, RootModel
from rest_framework import serializers, status
from rest_framework.generics import GenericAPIView
from rest_framework.parsers import MultiPartParser
from rest_framework.response import Response

from qa.api.access import Request
from qa.api.agents import AGENT, ByCallFilter, named_agent
from qa.api.parsers import posted_file
from qa.api.schema import file_body
from qa.gold.files import LabelReceipt, import_labels
from qa.gold.models import Evidence, GoldCall, GoldLabel


class GoldLabelSerializer(serializers.ModelSerializer[GoldLabel]):
    agent = serializers.CharField(source="call.agent.slug")
    call_id = serializers.CharField(source="call.external_id")
    author = serializers.CharField(source="by", allow_blank=True)
    split = serializers.ChoiceField(GoldCall.Split.choices, source="call.gold.split")

    class Meta:
        model = GoldLabel
        fields = [
            *("id", "agent", "call_id", "criterion", "label", "turns", "author", "evidence"),
            *("origin", "split", "revealed", "constructed", "note", "created_at"),
        ]


class GoldLabelFilter(ByCallFilter):
    criterion = filters.CharFilter()
    label = filters.ChoiceFilter(choices=GoldLabel.Label.choices)
    evidence = filters.ChoiceFilter(choices=Evidence.choices)
    split = filters.ChoiceFilter("call__gold__split", choices=GoldCall.Split.choices)


class NewLabel(BaseModel):
    call_id: str
    criterion: str
    label: Literal["pass", "fail"]
    turns: list[int] = []
    author: str = ""


class NewLabels(RootModel[list[NewLabel]]):
    pass


class ImportOptions(serializers.Serializer[Any]):
    challenge = serializers.BooleanField(
        default=False,
        help_text="The failures were found without the judge, so they count towards accepting it.",
    )


class GoldLabelList(GenericAPIView[GoldLabel]):
    queryset = GoldLabel.objects.none()
    filterset_class = GoldLabelFilter
    parser_classes = [MultiPartParser]

    @extend_schema(responses=GoldLabelSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the labels that stand, the newest first."""
        labels = GoldLabel.objects.standing().open_to(request.user)
        labels = labels.prefetch_related("call__agent", "call__gold", "author")
        page = self.paginate_queryset(self.filter_queryset(labels))
        return self.get_paginated_response(GoldLabelSerializer(page, many=True).data)

    @extend_schema(
        parameters=[AGENT, ImportOptions],
        request=file_body(NewLabels),
        responses=dict.fromkeys((200, 201), LabelReceipt),
    )
    def post(self, request: Request) -> Response:
        """Import labels, in any format that `import_labels` reads. One bad row refuses them all."""
        agent = named_agent(request, "challenge")
        options = ImportOptions(data=request.query_params.dict())
        options.is_valid(raise_exception=True)
        report = import_labels(
            agent=agent, source=posted_file(request), user=request.user, **options.validated_data
        )
        code = status.HTTP_201_CREATED if report.imported else status.HTTP_200_OK
        return Response(report.model_dump(), code)
