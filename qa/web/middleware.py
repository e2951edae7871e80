from collections.abc import Callable, Iterator, Sequence
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, resolve_url
from django.utils.http import url_has_allowed_host_and_scheme, urlencode
from django_htmx.http import HttpResponseClientRedirect

from qa.agents.fence import current_limit, fenced, limit_to
from scoring.errors import InputError


class FenceMiddleware:
    """Fences a whole request to its user's agents. The API sets the limit as it reads a token."""

    def __init__(self, get_response: Callable[[HttpRequest], Any]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> Any:
        with fenced(None):
            response = self.get_response(request)
            if response.streaming and (limit := current_limit()):
                response.streaming_content = _fenced_stream(response.streaming_content, limit)
        return response

    def process_view(self, request: HttpRequest, view: Any, *arguments: Any) -> None:
        if getattr(view, "login_required", True):
            limit_to(getattr(request.user, "agent_ids", None))


def _fenced_stream(chunks: Iterator[bytes], limit: Sequence[int]) -> Iterator[bytes]:
    """An export runs its queries after the view has returned."""
    while True:
        with fenced(limit):
            chunk = next(chunks, None)
        if chunk is None:
            return
        yield chunk


class RefusalMiddleware:
    """Shows people why something was refused, where the view has no better place for it."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if "HX-Request" not in request.headers:
            return response
        login = resolve_url("login")
        if response.get("Location", "").startswith(login):
            # Otherwise htmx would put the login page inside the part that it asked for.
            return HttpResponseClientRedirect(f"{login}?{urlencode({'next': _origin(request)})}")
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        """A service's `InputError` goes back, as a message, to the page that the form was on."""
        if not isinstance(error, InputError) or request.method != "POST":
            return None
        messages.error(request, str(error))
        if "HX-Request" in request.headers:
            return HttpResponseClientRedirect(_origin(request))
        return redirect(_origin(request))


def _origin(request: HttpRequest) -> str:
    page = request.headers.get("Referer", "")
    return page if url_has_allowed_host_and_scheme(page, request.get_host()) else "/"
