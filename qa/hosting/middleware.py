from collections.abc import Callable
from http import HTTPStatus

from django.conf import settings
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.views.decorators.gzip import gzip_page

View = Callable[[HttpRequest], HttpResponse]

CONTENT_SECURITY_POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)


def content_security_policy(get_response: View) -> View:
    """Forbid inline script and style, so that nothing a caller says can run in a page."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        return response

    return middleware


def compress_static_files(get_response: View) -> View:
    """Not pages: they hold secrets beside a caller's words, which their size could give away."""
    compressed = gzip_page(get_response)

    def middleware(request: HttpRequest) -> HttpResponse:
        if not request.path.startswith(settings.STATIC_URL) or "HTTP_RANGE" in request.META:
            return get_response(request)
        # Compressing marks the tag as weak, and WhiteNoise would then never recognise it.
        if tag := request.META.get("HTTP_IF_NONE_MATCH"):
            request.META["HTTP_IF_NONE_MATCH"] = tag.removeprefix("W/")
        response = compressed(request)
        has_no_body = response.status_code == HTTPStatus.NOT_MODIFIED or request.method == "HEAD"
        if has_no_body and isinstance(response, StreamingHttpResponse):
            response.streaming_content = ()  # Nothing, compressed, is still some bytes.
        return response

    return middleware
