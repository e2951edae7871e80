import pytest
from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied
from django.db import DatabaseError, transaction

from qa.accounts.models import AuditEvent, Role, User
from qa.accounts.services import record_event, require_role


def test_a_role_includes_those_below_it(admin, reviewer, viewer):
    assert [user.can_review for user in (admin, reviewer, viewer)] == [True, True, False]
    assert [user.is_admin for user in (admin, reviewer, viewer)] == [True, False, False]
    assert require_role(admin, Role.REVIEWER) == admin


def test_lower_roles_strangers_and_deactivated_users_are_refused(admin, viewer):
    admin.is_active = False
    for user in (viewer, AnonymousUser(), admin):
        with pytest.raises(PermissionDenied, match="reviewer role"):
            require_role(user, Role.REVIEWER)


def test_the_admin_site_follows_the_role(client, admin):
    client.force_login(admin)
    assert client.get("/admin/").status_code == 200
    admin.role = Role.REVIEWER
    admin.save(update_fields=["role"])
    assert client.get("/admin/").status_code == 302


def test_a_superuser_is_an_admin(db):
    assert User.objects.create_superuser("lead").is_admin


def test_the_audit_log_cannot_be_rewritten(admin):
    record_event(user=admin, action="waived", subject="invented_price", days=30)
    events = AuditEvent.objects.filter(action="waived")
    for rewrite in (lambda: events.update(subject="nothing"), events.delete):
        with pytest.raises(DatabaseError, match="append-only"), transaction.atomic():
            rewrite()
    assert events.get().details == {"days": 30}
