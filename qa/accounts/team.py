"""Who may log in, and as what."""

from collections.abc import Collection

from axes.utils import reset as forget_failed_logins
from django.db import transaction
from django.utils import timezone
from django.utils.http import urlsafe_base64_encode

from qa.accounts.links import link_tokens
from qa.accounts.models import NO_LIMITED_ADMIN, Role, User
from qa.accounts.services import record_event, require_role
from scoring.errors import InputError


@transaction.atomic
def invite(
    *, by: User, username: str, email: str, role: str, agent_ids: Collection[int] = ()
) -> User:
    """The new user cannot log in until they have followed a link from `password_token`."""
    require_role(by, Role.ADMIN)
    if User.objects.filter(username__iexact=username).exists():
        raise InputError(f"There is already a user named {username}.")
    user = User.objects.create_user(username, email, password=None, role=role)
    record_event(user=by, action="user.invited", subject=user.username, role=role)
    if agent_ids:
        limit_user(by=by, user=user, agent_ids=agent_ids)
    return user


@transaction.atomic
def limit_user(*, by: User, user: User, agent_ids: Collection[int]) -> None:
    """With no agents, the limit is lifted. It holds at once, for their sessions and tokens too."""
    require_role(by, Role.ADMIN)
    if agent_ids and user.role == Role.ADMIN:
        raise InputError(NO_LIMITED_ADMIN)
    user.agent_ids = sorted(agent_ids) or None
    user.save(update_fields=["agent_ids"])
    record_event(user=by, action="user.limited", subject=user.username, agents=user.agent_ids)


@transaction.atomic
def password_token(*, by: User, user: User) -> tuple[str, str]:
    """The two parts of a link that sets a password. Any earlier link stops working."""
    require_role(by, Role.ADMIN)
    if not user.is_active:
        raise InputError(f"{user} is deactivated. Reactivate them first.")
    user.link_made_at = timezone.now()
    user.save(update_fields=["link_made_at"])
    record_event(user=by, action="user.link_made", subject=user.username)
    return urlsafe_base64_encode(str(user.pk).encode()), link_tokens.make_token(user)


def password_was_set(user: User) -> None:
    forget_failed_logins(username=user.username)
    record_event(user=user, action="user.password_set", subject=user.username)


@transaction.atomic
def change_role(*, by: User, user: User, role: str) -> None:
    require_role(by, Role.ADMIN)
    if role not in Role.values:
        raise InputError(f"The roles are: {', '.join(Role.values)}.")
    if role != Role.ADMIN:
        _keep_an_admin(besides=user)
    elif user.agent_ids:
        raise InputError(f"{NO_LIMITED_ADMIN} Give {user} every agent first.")
    user.role = role
    user.save(update_fields=["role"])
    record_event(user=by, action="user.role_changed", subject=user.username, role=role)


@transaction.atomic
def set_active(*, by: User, user: User, is_active: bool) -> None:
    """Users are never deleted: reviews and the audit log name them.

    Deactivating ends their sessions, password link and API tokens for good.
    """
    require_role(by, Role.ADMIN)
    if not is_active:
        _keep_an_admin(besides=user)
    user.is_active = is_active
    user.save(update_fields=["is_active"])
    action = "user.reactivated" if is_active else "user.deactivated"
    record_event(user=by, action=action, subject=user.username)


@transaction.atomic
def unlink(*, by: User, user: User) -> None:
    """Their next login by OpenID Connect is matched by email again."""
    require_role(by, Role.ADMIN)
    user.oidc_issuer = user.oidc_subject = ""
    user.save(update_fields=["oidc_issuer", "oidc_subject"])
    record_event(user=by, action="user.unlinked", subject=user.username)


def _keep_an_admin(*, besides: User) -> None:
    # Locked, so that two admins cannot remove each other at the same moment.
    admins = User.objects.filter(role=Role.ADMIN, is_active=True).select_for_update(no_key=True)
    if not any(admin != besides and admin.has_usable_password() for admin in admins):
        raise InputError(f"{besides} is the last admin who can log in. Make another one first.")
