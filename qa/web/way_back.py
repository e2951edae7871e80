"""A call's address carries the list that it was opened from, so each tab returns to its own."""

from urllib.parse import urlencode, urlsplit

from django.http import QueryDict
from django.urls import reverse

from qa.calls.models import Call
from qa.web.access import Request

_PARAMETER = "list"


def call_url(call: Call, list_query: str) -> str:
    url = call.get_absolute_url()
    return f"{url}?{urlencode({_PARAMETER: list_query})}" if list_query else url


def list_query_of(request: Request) -> str:
    """A save is posted to another address, so there the browser's own is read."""
    page = request.htmx.current_url_abs_path if request.htmx else None
    parameters = QueryDict(urlsplit(page).query) if page else request.GET
    return QueryDict(parameters.get(_PARAMETER, "")).urlencode()


def list_url(list_query: str) -> str:
    return f"{reverse('calls:list')}?{list_query}".rstrip("?")
