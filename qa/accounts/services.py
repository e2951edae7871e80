from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied

from qa.accounts.models import AuditEvent, User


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
