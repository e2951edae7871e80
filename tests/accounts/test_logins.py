from django.urls import reverse

from qa.accounts.first_login import password_to_announce
from qa.accounts.models import AuditEvent, Role, User
from tests.support.users import PASSWORD


def test_five_wrong_passwords_lock_out_that_address_only(client, admin, settings):
    settings.AXES_ENABLED = True

    def log_in(password, address):
        form = {"username": "admin", "password": password}
        return client.post(reverse("login"), form, REMOTE_ADDR=address)

    for _ in range(5):
        log_in("guess", "192.0.2.1")
    refused = log_in(PASSWORD, "192.0.2.1")
    assert (refused.status_code, "Wait 15 minutes" in refused.text) == (429, True)
    assert log_in(PASSWORD, "192.0.2.2").status_code == 302


def test_a_first_password_is_announced_once(db):
    password = password_to_announce()
    assert User.objects.get(role=Role.ADMIN).check_password(password)
    assert password_to_announce() is None


def test_the_demo_password_always_works(admin, settings):
    settings.CALLQA_DEMO = True
    password = password_to_announce()
    assert password_to_announce() == password
    assert User.objects.get().check_password(password)


def test_adding_a_user_is_recorded(client, admin):
    client.force_login(admin)
    form = {"username": "new", "role": "reviewer", "password1": PASSWORD, "password2": PASSWORD}
    client.post("/admin/accounts/user/add/", form)
    assert User.objects.get(username="new").can_review
    assert AuditEvent.objects.get(action="added user").user == admin


def test_admins_cannot_demote_themselves(client, admin):
    client.force_login(admin)
    form = {"username": "admin", "first_name": "Changed", "role": "viewer"}
    client.post(f"/admin/accounts/user/{admin.pk}/change/", form)
    admin.refresh_from_db()
    assert (admin.first_name, admin.is_admin) == ("Changed", True)


def test_djangos_admin_does_not_lift_a_limit_by_a_change_of_role(client, admin, viewer, agent):
    User.objects.filter(pk=viewer.pk).update(agent_ids=[agent.pk])
    client.force_login(admin)
    form = {"username": "viewer", "role": "admin", "is_active": "on"}
    page = client.post(f"/admin/accounts/user/{viewer.pk}/change/", form)
    viewer.refresh_from_db()
    assert "cannot be limited" in page.text
    assert (viewer.role, viewer.agent_ids) == ("viewer", [agent.pk])
