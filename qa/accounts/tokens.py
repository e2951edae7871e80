"""API tokens."""

import hashlib
import secrets
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from qa.accounts.models import Role, Token, User
from qa.accounts.services import record_event, require_role
from scoring.errors import InputError

MAX_NAME_LENGTH = 100
PREFIX = "callqa_"
"""Lets a secret scanner recognise a token that has leaked."""
_USE_RECORDED_EVERY = timedelta(minutes=1)


@transaction.atomic
def create_token(*, user: User, name: str, by: User | None) -> str:
    """Return the secret, which cannot be had again. `by` is None for a command."""
    if by is not None and by != user:
        require_role(by, Role.ADMIN)
    if not user.is_active:
        raise InputError(f"{user} is deactivated. Reactivate them first.")
    if not (0 < len(name) <= MAX_NAME_LENGTH and name.isprintable()):
        raise InputError(f"A token's name is one line of 1 to {MAX_NAME_LENGTH} characters.")
    secret = PREFIX + secrets.token_hex(24)
    user.tokens.create(name=name, digest=_digest(secret), last_characters=secret[-4:])
    record_event(user=by, action="token.created", subject=user.username, name=name)
    return secret


@transaction.atomic
def revoke_token(*, token: Token, by: User) -> None:
    if by != token.user:
        require_role(by, Role.ADMIN)
    record_event(user=by, action="token.revoked", subject=token.user.username, name=token.name)
    token.delete()


def user_with_token(secret: str) -> User | None:
    """The active user whose token this is."""
    tokens = Token.objects.filter(digest=_digest(secret), user__is_active=True)
    if (token := tokens.select_related("user").first()) is None:
        return None
    now = timezone.now()
    if token.last_used_at is None or now - token.last_used_at > _USE_RECORDED_EVERY:
        Token.objects.filter(pk=token.pk).update(last_used_at=now)
    return token.user


def _digest(secret: str) -> str:
    # 192 random bits cannot be guessed, so a slow password hash would only slow each request.
    return hashlib.sha256(secret.encode()).hexdigest()
