from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from qa.accounts import oidc
from qa.addresses import public_url
from scoring.errors import InputError

_NEXT = "page after login"


@login_not_required
@require_GET
@never_cache
def start(request: HttpRequest) -> HttpResponse:
    if not settings.CALLQA_OIDC:
        return redirect("login")
    page = request.GET.get("next", "")
    request.session[_NEXT] = (
        page if page.startswith("/") and url_has_allowed_host_and_scheme(page, None) else "/"
    )
    try:
        return oidc.send_to_provider(request, back_to=public_url(request, reverse("oidc_done")))
    except InputError as error:
        return _refuse(request, error)


@login_not_required
@require_GET
@never_cache
def done(request: HttpRequest) -> HttpResponse:
    if not settings.CALLQA_OIDC:
        return redirect("login")
    try:
        user = oidc.user_from_provider(request)
    except InputError as error:
        return _refuse(request, error)
    page = request.session.pop(_NEXT, "/")
    auth.login(request, user, "django.contrib.auth.backends.ModelBackend")
    return redirect(page)


def _refuse(request: HttpRequest, error: InputError) -> HttpResponse:
    messages.error(request, str(error))
    return redirect("login")
