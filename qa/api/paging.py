"""Lists, a page at a time, in the order of the view's queryset."""

from typing import TYPE_CHECKING, Any

from rest_framework import serializers
from rest_framework.pagination import BasePagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import remove_query_param, replace_query_param

from qa.addresses import public_url
from qa.web.paging import keyset_page

if TYPE_CHECKING:
    from rest_framework.views import APIView

DEFAULT_LIMIT, MAX_LIMIT = 50, 200


class _Parameters(serializers.Serializer[Any]):
    limit = serializers.IntegerField(min_value=1, max_value=MAX_LIMIT, default=DEFAULT_LIMIT)


class CursorPaging(BasePagination):
    """By the first field of an explicit `order_by`, or else the last stored first.

    DRF's own cursor counts an offset among equal values, and gives up after a thousand of them.
    """

    parameters = frozenset({"limit", "after", "before"})

    def paginate_queryset(
        self, queryset: Any, request: Request, view: "APIView | None" = None
    ) -> list[Any]:
        asked = _Parameters(data=request.query_params)
        asked.is_valid(raise_exception=True)
        ordering = str(next(iter(queryset.query.order_by), "-pk"))
        self._url = public_url(request, request.get_full_path())
        self._page = keyset_page(
            queryset, ordering, request.query_params, asked.validated_data["limit"]
        )
        if self._page.cursor_was_bad:
            # Starting again from the top would send a program round the list for ever.
            raise serializers.ValidationError(
                "This cursor is not from this list. Follow `next` or `previous` as they are given."
            )
        return self._page.rows

    def get_paginated_response(self, data: Any) -> Response:
        return Response(
            {
                "next": self._link("after", self._page.after),
                "previous": self._link("before", self._page.before),
                "results": data,
            }
        )

    def _link(self, name: str, cursor: str | None) -> str | None:
        url = remove_query_param(remove_query_param(self._url, "after"), "before")
        return replace_query_param(url, name, cursor) if cursor else None

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        link = {"type": ["string", "null"], "format": "uri"}
        return {
            "type": "object",
            "required": ["next", "previous", "results"],
            "properties": {"next": link, "previous": link, "results": schema},
        }

    def get_schema_operation_parameters(self, view: "APIView") -> list[dict[str, Any]]:
        limit = {"type": "integer", "minimum": 1, "maximum": MAX_LIMIT, "default": DEFAULT_LIMIT}
        cursor = {"in": "query", "schema": {"type": "string"}}
        return [
            {"name": "limit", "in": "query", "description": "Results a page.", "schema": limit},
            {"name": "after", "description": "The cursor in `next`.", **cursor},
            {"name": "before", "description": "The cursor in `previous`.", **cursor},
        ]
