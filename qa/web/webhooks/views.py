import logging

from django.contrib.auth.decorators import login_not_required
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from qa.addresses import public_url
from qa.hosting.faults import diagnose
from qa.ingest.providers import PROVIDERS
from qa.ingest.providers.base import RefusedError
from qa.ingest.receiving import addressed_agent, receive_webhook

logger = logging.getLogger(__name__)


@csrf_exempt
@login_not_required
@require_POST
def webhook(request: HttpRequest, provider: str, slug: str) -> HttpResponse:
    # Not `get_full_path`, which would spell the query afresh. Twilio signs it as it was sent.
    query = request.META.get("QUERY_STRING", "")
    try:
        agent = addressed_agent(slug)
        if agent is None or provider not in PROVIDERS:
            return _answer("There is no such webhook. Copy its address from Connections.", 404)
        receive_webhook(
            agent=agent,
            provider=PROVIDERS[provider],
            url=public_url(request, f"{request.path}?{query}" if query else request.path),
            headers=request.headers,
            read=request.read,
        )
    except RefusedError as refusal:
        return _answer(str(refusal), refusal.status)
    except (OperationalError, InterfaceError, OSError) as error:
        if fault := diagnose(error):
            return _answer(f"{fault.value}, so this was not stored. Send it again.", 503)
        logger.exception("A delivery could not be stored.")
        return _answer("This could not be stored. Send it again.", 503)
    return _answer("", 200)


def _answer(text: str, status: int) -> HttpResponse:
    return HttpResponse(text, status=status, content_type="text/plain; charset=utf-8")
