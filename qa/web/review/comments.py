"""Comments on the review screen. Each change answers with all of the call's comments."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from qa.accounts.models import Role, User
from qa.calls.models import Call
from qa.reviews import comments
from qa.reviews.models import MAX_NOTE_LENGTH, Comment
from qa.web.access import Request, get_call, role_required
from qa.web.fields import whole_number
from qa.web.paging import keyset_page
from qa.web.review.actions import action
from qa.web.review.screen import comments_on


@require_safe
@role_required(Role.REVIEWER)
def form(request: Request, pk: int, comment_pk: int | None = None) -> HttpResponse:
    call = get_call(request, pk)
    comment = _get(request, call, comment_pk) if comment_pk else None
    number = comment.turn if comment else whole_number(request.GET, "turn")
    context = {
        "call": call,
        "comment": comment,
        "turn": get_object_or_404(call.turns, number=number or 1),
        "colleagues": User.objects.of_agent(call.agent_id).exclude(pk=request.user.pk),
        "longest": MAX_NOTE_LENGTH,
    }
    return render(request, "review/comment_form.html", context)


@action
def add(request: Request, call: Call) -> HttpResponse:
    turn, text = whole_number(request.POST, "turn"), request.POST.get("text", "")
    comments.add_comment(call=call, turn=turn, text=text, user=request.user)
    return _show(request, call)


@action
def edit(request: Request, call: Call, comment_pk: int) -> HttpResponse:
    comment = _get(request, call, comment_pk)
    comments.edit_comment(comment=comment, text=request.POST.get("text", ""), user=request.user)
    return _show(request, call)


@action
def delete(request: Request, call: Call, comment_pk: int) -> HttpResponse:
    comments.delete_comment(comment=_get(request, call, comment_pk), user=request.user)
    return _show(request, call)


@require_safe
@never_cache
def mentions(request: Request) -> HttpResponse:
    own = comments.mentions_of(request.user).select_related("comment__author", "comment__call")
    page = keyset_page(own, "-pk", request.GET)
    if request.user.has_new_mentions or not all(mention.is_read for mention in page.rows):
        comments.mark_mentions_read(request.user)
    return render(request, "review/mentions.html", {"page": page, "section": "mentions"})


def _get(request: Request, call: Call, pk: int) -> Comment:
    return get_object_or_404(comments.comments_for(request.user), call=call, pk=pk)


def _show(request: Request, call: Call) -> HttpResponse:
    context = {"call": call, "comments": comments_on(call, request.user)}
    return render(request, "review/comments.html", context)
