"""The admin that `serve` makes, so that a new installation can be entered."""

import secrets

from django.conf import settings
from django.utils.crypto import salted_hmac

from qa.accounts.models import Role, User

USERNAME = "admin"


def password_to_announce() -> str | None:
    """The demo's password every time; otherwise a new one, if nobody can log in yet."""
    if settings.CALLQA_DEMO:
        demo_admin()
        return _demo_password()
    if User.objects.filter(role=Role.ADMIN).exists() or User.objects.filter(username=USERNAME):
        return None
    password = secrets.token_hex(8)
    User.objects.create_superuser(USERNAME, password=password)
    return password


def demo_admin() -> User:
    """The demo's admin, put back as announced if a visitor has changed it."""
    admin, _ = User.objects.update_or_create(
        username=USERNAME, defaults={"role": Role.ADMIN, "is_active": True}
    )
    if not admin.password or not admin.check_password(_demo_password()):
        admin.set_password(_demo_password())
        admin.save(update_fields=["password"])
    return admin


def _demo_password() -> str:
    # Derived, so that it differs between installations and need not be stored.
    return salted_hmac("demo admin", USERNAME, algorithm="sha256").hexdigest()[:16]
