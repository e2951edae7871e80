"""What the outside is told when the installation itself is in trouble."""

import sys

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults
from django.views.decorators.cache import never_cache

from qa.hosting.faults import Fault, current_fault, diagnose


@login_not_required
@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    """Whether calls can be stored and scored. `?only=web` asks only about storing them."""
    fault = current_fault()
    if fault is None or (fault is Fault.NO_WORKER and request.GET.get("only") == "web"):
        return JsonResponse({"status": "ok"})
    return JsonResponse({"status": fault.code}, status=503)


def server_error(request: HttpRequest) -> HttpResponse:
    """Django's `handler500`, which unlike a middleware also hears of a session that won't load."""
    if (fault := diagnose(sys.exception())) is None:
        return defaults.server_error(request)
    if request.path.startswith("/api/"):
        detail = f"{fault.value}. Send this again later."
        return JsonResponse({"code": fault.code, "detail": detail}, status=503)
    # Without the request, since its user would have to be read from the database.
    return HttpResponse(render_to_string("503.html", {"fault": fault}), status=503)
