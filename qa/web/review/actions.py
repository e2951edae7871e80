"""What a reviewer does to a call. Each answers with the screen that comes next."""

from collections.abc import Callable
from functools import wraps
from http import HTTPStatus
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect, trigger_client_event
from pydantic import TypeAdapter, ValidationError

from qa.accounts.models import Role
from qa.calls.models import Call
from qa.gold.labels import promote_review, withdraw_ruling
from qa.gold.models import GoldLabel
from qa.reviews import audits, queue, services
from qa.reviews.models import Review
from qa.scenarios.promotion import promote_worst
from qa.web.access import Request, get_call, role_required
from qa.web.review.screen import Saved, queue_of, show_call, show_next
from qa.web.scenarios.sources import next_page
from scoring.errors import InputError, explain

ANSWERS = TypeAdapter(dict[str, audits.Answer])


def action(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """A reviewer's POST about one call. A refusal is plain text, so the screen keeps its draft."""

    @require_POST
    @role_required(Role.REVIEWER)
    @wraps(view)
    def act(request: Request, /, pk: int, **kwargs: Any) -> HttpResponse:
        try:
            return view(request, get_call(request, pk), **kwargs)
        except (InputError, ValidationError) as error:
            cause = explain(error) if isinstance(error, ValidationError) else str(error)
            if not request.htmx:
                raise InputError(cause) from error
            if isinstance(error, services.OvertakenError):
                conflict = {"cause": cause, "based_on": error.decided_at.isoformat()}
                return JsonResponse(conflict, status=HTTPStatus.CONFLICT)
            return HttpResponse(cause, "text/plain", HTTPStatus.UNPROCESSABLE_ENTITY)

    return act


@action
def audit(request: Request, call: Call) -> HttpResponse:
    answers = ANSWERS.validate_json(request.POST.get("draft", ""))
    audits.submit_audit(call=call, reviewer=request.user, answers=answers)
    return trigger_client_event(_show_again(request, call), "review:saved")


@action
def reveal(request: Request, call: Call) -> HttpResponse:
    audits.reveal(call=call, reviewer=request.user)
    return _show_again(request, call)


@action
def preview(request: Request, call: Call) -> HttpResponse:
    result = services.preview_verdict(
        call=call, reviewer=request.user, decisions=_decisions(request)
    )
    return render(request, "review/reviewed_score.html", {"result": result, "is_draft": True})


@action
def save(request: Request, call: Call) -> HttpResponse:
    with transaction.atomic():
        review = services.save_review(
            call=call, reviewer=request.user, decisions=_decisions(request)
        )
        if "gold" in request.POST:
            promote_review(review=review, user=request.user)
        scenario = (
            promote_worst(call=call, user=request.user) if "scenario" in request.POST else None
        )
    disputed = review.gold_labels.standing().filter(label=GoldLabel.Label.DISPUTED)
    may_differ = "gold" in request.POST or call.review_state != Call.ReviewState.UNREVIEWED
    saved = Saved(review, disputed.count() if may_differ else 0)
    if scenario:
        page = next_page(scenario)
        response: HttpResponse = (
            HttpResponseClientRedirect(page) if request.htmx else redirect(page)
        )
    elif _in_queue(request):
        response = show_next(request, saved=saved)
    else:
        response = show_call(request, get_call(request, call.pk), saved=saved)
    return trigger_client_event(response, "review:saved")


@action
def undo(request: Request, call: Call, review_pk: int) -> HttpResponse:
    review = get_object_or_404(Review.objects.open_to(request.user), call=call, pk=review_pk)
    services.undo_review(review=review, user=request.user)
    if not request.htmx:
        messages.success(request, f"The review of {call} is withdrawn.")
        return redirect("review:call", call.pk)
    return _show_again(request, call, undone=review)


@action
def withdraw(request: Request, call: Call, ruling_pk: int) -> HttpResponse:
    withdraw_ruling(ruling=get_object_or_404(call.rulings, pk=ruling_pk), user=request.user)
    return _show_again(request, call)


@action
def skip(request: Request, call: Call) -> HttpResponse:
    queue.skip(call=call, reviewer=request.user)
    return show_next(request)


@action
def flag(request: Request, call: Call) -> HttpResponse:
    services.flag_call(call=call, user=request.user, note=request.POST.get("note", ""))
    return _show_again(request, call)


@action
def hold(request: Request, call: Call) -> HttpResponse:
    """Keeps the claim alive while the reviewer is still at work on the call."""
    queue.claim(call, request.user)
    return HttpResponse(status=HTTPStatus.NO_CONTENT)


@require_POST
def bring_back_skipped(request: Request) -> HttpResponse:
    queue.bring_back_skipped(reviewer=request.user)
    return show_next(request)


def _decisions(request: Request) -> services.Decisions:
    return services.Decisions.model_validate_json(request.POST.get("draft", ""))


def _in_queue(request: Request) -> bool:
    return "in_queue" in request.POST


def _show_again(request: Request, call: Call, undone: Review | None = None) -> HttpResponse:
    if not _in_queue(request):
        return show_call(request, get_call(request, call.pk), undone=undone)
    queue.claim(call, request.user)
    return show_call(request, get_call(request, call.pk), queue=queue_of(request), undone=undone)
