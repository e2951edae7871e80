"""What an admin does with channels."""

from collections.abc import Collection
from contextlib import suppress
from urllib.parse import urlsplit

import httpx2
from django.core.exceptions import ValidationError
from django.core.validators import URLValidator, validate_email
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role
from qa.agents.cipher import decrypt, encrypt
from qa.agents.models import Agent
from qa.alerts.digest import digest_for
from qa.alerts.messages import link
from qa.alerts.models import Channel, Message, Topic
from qa.alerts.outbox import send, send_message
from qa.jobs.models import Job
from qa.mail import SendError
from scoring.errors import InputError

MAX_EMAIL_LENGTH = 254
MAX_PORT = 65_535
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


@transaction.atomic
def save_channel(
    *,
    channel: Channel | None = None,
    address: str,
    topics: Collection[str],
    agent: Agent | None,
    site: str,
    user: User,
) -> Channel:
    """Add a channel, or change one. With no `address`, a channel keeps its own."""
    require_role(user, Role.ADMIN)
    channel, address = channel or Channel(), address.strip()
    if address or not channel.pk:
        _set_address(channel, address)
    if not topics or set(topics) - set(Topic.values):
        raise InputError("Choose at least one thing to send.")
    channel.topics = [topic for topic in Topic.values if topic in topics]
    channel.agent, channel.site = agent, site
    twins = Channel.objects.filter(name__iexact=channel.name, agent=agent).exclude(pk=channel.pk)
    if any(decrypt(twin.encrypted_url) == decrypt(channel.encrypted_url) for twin in twins):
        raise InputError("That address is on the list already. Edit it there.")
    channel.save()
    _record("saved", channel, user)
    return channel


@transaction.atomic
def remove_channel(*, channel: Channel, user: User) -> None:
    require_role(user, Role.ADMIN)
    _record("removed", channel, user)
    channel.delete()


def send_test(*, channel: Channel, user: User) -> Message:
    require_role(user, Role.ADMIN)
    body = f"Alerts from callqa will arrive here.\n{link(channel, reverse('overview:index'))}"
    return _send_now(channel.messages.create(subject="A test message", body=body))


def send_digest(*, channel: Channel, user: User) -> Message:
    require_role(user, Role.ADMIN)
    message = digest_for(channel, timezone.now().date())
    message.save()
    return _send_now(message)


def send_again(*, message: Message, user: User) -> Message:
    require_role(user, Role.ADMIN)
    return _send_now(message)


def _send_now(message: Message) -> Message:
    if not send_message.jobs(message.pk).filter(state=Job.State.RUNNING).exists():
        with suppress(SendError):
            send(message)
            send_message.jobs(message.pk).delete()
    message.refresh_from_db()
    return message


def _set_address(channel: Channel, address: str) -> None:
    is_webhook = "://" in address
    if is_webhook and not address.isprintable():
        raise InputError("The address holds an invisible character. Copy it again.")
    try:
        (_validate_webhook if is_webhook else validate_email)(address)
    except ValidationError:
        raise InputError(
            "Give one email address, or a webhook's address such as "
            "https://hooks.slack.com/services/…"
        ) from None
    if not is_webhook:
        if len(address) > MAX_EMAIL_LENGTH:
            raise InputError(f"An email address has at most {MAX_EMAIL_LENGTH} characters.")
        channel.kind, channel.name, channel.encrypted_url = Channel.Kind.EMAIL, address, ""
        return
    parts = urlsplit(address)
    if parts.scheme != "https" and parts.hostname not in _THIS_MACHINE:
        raise InputError("A webhook's address is a secret, so it must begin with https://.")
    channel.kind, channel.encrypted_url = Channel.Kind.WEBHOOK, encrypt(address)
    channel.name = f"{parts.hostname}/…{address[-4:]}"


def _validate_webhook(address: str) -> None:
    """Django's validator allows hosts and ports that nothing can be sent to."""
    URLValidator(["https", "http"])(address)
    try:
        port = httpx2.URL(address).port
    except httpx2.InvalidURL as error:
        raise ValidationError(str(error)) from error
    if port and port > MAX_PORT:
        raise ValidationError("There is no such port.")


def _record(action: str, channel: Channel, user: User) -> None:
    subject = f"{channel.kind} channel {channel.pk}"
    record_event(user=user, action=f"alert_channel.{action}", subject=subject)
