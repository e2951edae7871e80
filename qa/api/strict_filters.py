"""Filters that refuse what they do not understand."""

from collections.abc import Collection
from typing import Any

from django.db.models import QuerySet
from django_filters.rest_framework import DjangoFilterBackend
from rest_framework.request import Request

from qa.api.paging import CursorPaging
from scoring.errors import InputError


def refuse_unknown_parameters(request: Request, known: Collection[str]) -> None:
    """A misspelt filter would otherwise return everything, and look as if it had worked."""
    if unknown := sorted(set(request.query_params) - set(known)):
        advice = f"The parameters are: {', '.join(sorted(known))}." if known else "It takes none."
        raise InputError(f"This route has no parameter {unknown[0]!r}. {advice}")


class StrictFilters(DjangoFilterBackend):  # type: ignore[misc]
    def filter_queryset(self, request: Request, queryset: QuerySet[Any], view: Any) -> Any:
        filters = self.get_filterset_class(view, queryset)
        names = filters.base_filters if filters else ()
        refuse_unknown_parameters(request, {*names, *CursorPaging.parameters})
        return super().filter_queryset(request, queryset, view)
