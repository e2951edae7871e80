from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied

from qa.accounts.models import AuditEvent, User
from scoring.errors import InputError
from scoring.storable import storable

MAX_REASON_LENGTH = 1000


def require_role(user: User | AnonymousUser, role: str) -> User:
    """Return the user if they hold `role` or a higher one."""
    if not isinstance(user, User) or not user.has_role(role):
        raise PermissionDenied(f"This needs the {role} role. Ask an admin to change yours.")
    return user


def record_event(*, user: User | None, action: str, subject: str, **details: object) -> AuditEvent:
    """Append to the audit log. It can never be erased, so keep callers' details out of it."""
    return AuditEvent.objects.create(user=user, action=action, subject=subject, details=details)


def require_role_if_user(user: User | None, role: str) -> None:
    """For a service that commands and jobs also call. They have no user, and may do anything."""
    if user is not None:
        require_role(user, role)


def require_reason(text: str) -> str:
    """For a decision that must say why it was made."""
    reason = str(storable(text)).strip()
    if not 0 < len(reason) <= MAX_REASON_LENGTH:
        raise InputError(f"Give a reason, in at most {MAX_REASON_LENGTH:,} characters.")
    return reason
