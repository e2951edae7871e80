"""Saved views as alerts. A message gives a count and a link, and names no call."""

from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role
from qa.alerts.capped_calls import RECENT
from qa.alerts.messages import link
from qa.alerts.models import Channel, Watch
from qa.alerts.outbox import send_message
from qa.worklists.models import SavedView
from qa.worklists.saved_views import filter_of
from scoring.errors import InputError, printable
from scoring.figures import counted

QUIET_FOR = timedelta(hours=1)


@transaction.atomic
def watch_view(*, view: SavedView, channel: Channel | None, user: User) -> None:
    """With no channel, the alert stops. Calls that the view already holds are no news."""
    require_role(user, Role.ADMIN)
    if channel and not channel.hears_of(view.agent_id):
        raise InputError(f"{channel} hears only of {channel.agent}, and this view is not just its.")
    Watch.objects.filter(view=view).delete()
    if channel:
        Watch.objects.create(view=view, channel=channel, known=_matches(view, timezone.now()))
    action = "view.watched" if channel else "view.unwatched"
    record_event(
        user=user, action=action, subject=f"view {view.pk}", channel=channel and channel.pk
    )


def notice_watched_views(now: datetime) -> None:
    due = Watch.objects.exclude(told_at__gt=now - QUIET_FOR).select_related(
        "channel", "view__owner"
    )
    for watch in due.select_for_update(of=["self"]):
        view, channel = watch.view, watch.channel
        if not channel.hears_of(view.agent_id):
            continue  # The channel has since been given to another agent.
        matches = _matches(view, now)
        if count := len(set(matches) - set(watch.known)):
            subject = printable(f"{view}: {counted(count, 'new call')}")
            body = f"{subject}\n{link(channel, view.get_absolute_url())}"
            send_message.enqueue(
                channel.messages.create(subject=subject, body=body, created_at=now).pk
            )
            watch.known, watch.told_at = matches, now
            watch.save(update_fields=["known", "told_at"])


def _matches(view: SavedView, now: datetime) -> list[int]:
    """A count could tell a blind call's verdict, so such a call counts once it is audited."""
    filterset = filter_of(view.query, view.owner)
    calls = filterset.qs.filter(occurred_at__gte=now - RECENT)
    if filterset.tells_verdict:
        calls = calls.filter(audits_due=0)
    return list(calls.order_by().values_list("pk", flat=True))
