"""The routes that describe the API."""

from functools import cache
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, JsonResponse
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe
from django.views.generic import TemplateView
from drf_spectacular.settings import spectacular_settings

reference = TemplateView.as_view(template_name="api/reference.html")


@csrf_exempt
@login_not_required
@require_safe
def schema(request: HttpRequest) -> JsonResponse:
    """Open to all: it is the same for every installation, and client generators fetch it."""
    return JsonResponse(_openapi(), json_dumps_params={"indent": 2})


@csrf_exempt
@login_not_required
def no_such_route(request: HttpRequest, rest: str) -> JsonResponse:
    """Also for a missing slash, since a redirect would turn a POST into a GET that succeeds."""
    detail = f"There is no such route. Each ends in a slash; {reverse('api:schema')} lists them."
    return JsonResponse({"code": "not_found", "detail": detail}, status=404)


@cache
def _openapi() -> Any:
    return spectacular_settings.DEFAULT_GENERATOR_CLASS().get_schema(public=True)
