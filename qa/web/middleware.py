from collections.abc import Callable

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, resolve_url
from django.utils.http import url_has_allowed_host_and_scheme, urlencode
from django_htmx.http import HttpResponseClientRedirect

from scoring.errors import InputError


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
