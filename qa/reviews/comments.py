"""Comments on a turn, and the colleagues whom they mention."""

import re
from collections.abc import Collection

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role
from qa.addresses import site_address
from qa.calls.models import Call
from qa.jobs.kinds import Attempt, job
from qa.jobs.models import Queue
from qa.mail import send_mail
from qa.reviews.audits import check_turns, lock_call, owes_audit, refuse_before_audit
from qa.reviews.models import MAX_NOTE_LENGTH, Audit, Comment, Mention
from scoring.errors import InputError, printable
from scoring.storable import storable

_MENTION = re.compile(r"(?<![\w.])@([\w.@+-]+)")


def comments_for(user: User) -> QuerySet[Comment]:
    """None of a call whose audit they owe, even once it is revealed: it would sway their marks."""
    if not user.can_review:
        return Comment.objects.all()
    given = Audit.objects.filter(call=OuterRef("call"), reviewer=user)
    return Comment.objects.filter(Q(call__audits_due=0) | Exists(given))


def mentions_of(user: User) -> QuerySet[Mention]:
    return Mention.objects.filter(user=user, comment__in=comments_for(user))


@transaction.atomic
def add_comment(*, call: Call, turn: int, text: str, user: User) -> Comment:
    require_role(user, Role.REVIEWER)
    call = lock_call(call)
    call.require_words()
    refuse_before_audit(call, user)
    check_turns(call, [turn])
    comment = call.comments.create(turn=turn, text=_checked(text), author=user)
    _mention(comment)
    _record("added", comment, user)
    return comment


@transaction.atomic
def edit_comment(*, comment: Comment, text: str, user: User) -> None:
    """Only those whom it newly mentions are told."""
    require_role(user, Role.REVIEWER)
    if comment.author_id != user.pk:
        raise PermissionDenied("Only its author can edit a comment.")
    lock_call(comment.call).require_words()
    comment.text, comment.edited_at = _checked(text), timezone.now()
    comment.save(update_fields=["text", "edited_at"])
    _mention(comment)
    _record("edited", comment, user)


@transaction.atomic
def delete_comment(*, comment: Comment, user: User) -> None:
    require_role(user, Role.REVIEWER)
    if comment.author_id != user.pk and not user.is_admin:
        raise PermissionDenied("Only its author or an admin can delete a comment.")
    _record("deleted", comment, user)
    comment.delete()


def announce_mentions(call: Call) -> None:
    """Whoever owes the call's audit is told afterwards: even a mention hints at a fault."""
    untold = Mention.objects.filter(comment__call=call, is_announced=False)
    for mention in untold.select_related("user", "comment__call"):
        if not owes_audit(mention.comment.call, mention.user):
            untold.filter(pk=mention.pk).update(is_announced=True)
            User.objects.filter(pk=mention.user_id).update(has_new_mentions=True)
            if settings.CALLQA_EMAIL_ENABLED and mention.user.email:
                email_mention.enqueue(mention.pk)


@transaction.atomic
def mark_mentions_read(user: User) -> None:
    if user.has_new_mentions:
        user.has_new_mentions = False
        User.objects.filter(pk=user.pk).update(has_new_mentions=False)
    mentions_of(user).filter(is_read=False).update(is_read=True, is_announced=True)


@job("Email a mention", Queue.JUDGE)
def email_mention(attempt: Attempt, mention_id: int) -> None:
    """The comment stays out of it, since it may quote the caller."""
    for mention in Mention.objects.filter(pk=mention_id, user__is_active=True):
        comment, call = mention.comment, mention.comment.call
        if mention.user.may_see(call.agent_id):
            where = f"turn {comment.turn} of call {call.pk} ({call.agent})"
            send_mail(
                to=mention.user.email,
                subject=printable(f"{comment.author} mentioned you"),
                body=f"{comment.author} mentioned you in a comment on {where}.\n"
                f"{site_address()}{comment.get_absolute_url()}",
            )


def unreached(comment: Comment, mentioned: Collection[str]) -> list[str]:
    """The names in it that told nobody. It does not say whether there is such a user."""
    known = {name.casefold() for name in (*mentioned, comment.author.username)}
    typed = (name for name in _MENTION.findall(comment.text) if name.casefold() not in known)
    names = dict.fromkeys(name.rstrip(".-") for name in typed)
    return [name for name in names if name[:1].isalpha() and name.casefold() not in known]


def _checked(text: str) -> str:
    text = str(storable(text)).replace("\r\n", "\n").strip()
    if not 0 < len(text) <= MAX_NOTE_LENGTH:
        raise InputError(f"A comment has 1 to {MAX_NOTE_LENGTH:,} characters.")
    return text


def _mention(comment: Comment) -> None:
    typed = {name.casefold() for name in _MENTION.findall(comment.text)}
    typed |= {name.rstrip(".-") for name in typed}
    colleagues = User.objects.of_agent(comment.call.agent_id).exclude(pk=comment.author_id)
    named = [user for user in colleagues if user.username.casefold() in typed]
    comment.mentions.exclude(user__in=named).delete()
    Mention.objects.bulk_create(
        (Mention(comment=comment, user=user) for user in named), ignore_conflicts=True
    )
    announce_mentions(comment.call)


def _record(action: str, comment: Comment, user: User) -> None:
    subject = f"call {comment.call_id}"
    record_event(user=user, action=f"comment.{action}", subject=subject, comment=comment.pk)
