"""The routes that describe the API."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, JsonResponse
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt
from django.views.generic import TemplateView
from drf_spectacular.renderers import OpenApiJsonRenderer, OpenApiJsonRenderer2
from drf_spectacular.views import SpectacularAPIView

# Open to all: it is the same for every installation, and client generators fetch it.
schema = SpectacularAPIView.as_view(
    authentication_classes=[], renderer_classes=[OpenApiJsonRenderer2, OpenApiJsonRenderer]
)
reference = TemplateView.as_view(template_name="api/reference.html")


@csrf_exempt
@login_not_required
def no_such_route(request: HttpRequest, rest: str) -> JsonResponse:
    """Also for a missing slash, since a redirect would turn a POST into a GET that succeeds."""
    detail = f"There is no such route. Each ends in a slash; {reverse('api:schema')} lists them."
    return JsonResponse({"code": "not_found", "detail": detail}, status=404)
