from importlib import import_module

import pytest
from django.apps import apps
from django.test import Client
from django.urls import reverse

from qa.accounts import team
from qa.accounts.models import User
from qa.accounts.tokens import create_token, user_with_token


def make_link(admin, user):
    return reverse("account:set_password", args=team.password_token(by=admin, user=user))


def opens(link):
    return Client().get(link, follow=True).context["validlink"]


def is_logged_in(client):
    return client.get(reverse("account:index")).status_code == 200


def on_the_users_page(admin, user):
    team.set_active(by=admin, user=user, is_active=False)


def in_djangos_admin(admin, user):
    client = Client()
    client.force_login(admin)
    form = {"username": user.username, "email": user.email, "role": user.role}
    client.post(f"/admin/accounts/user/{user.pk}/change/", form)


def before_the_upgrade(admin, user):
    User.objects.filter(pk=user.pk).update(is_active=False)
    import_module("qa.accounts.migrations.0005_end_old_access").end_access(apps, None)


def test_only_the_newest_password_link_works(admin, reviewer):
    first, second = make_link(admin, reviewer), make_link(admin, reviewer)
    assert (opens(first), opens(second)) == (False, True)


def test_a_new_link_ends_an_earlier_one_that_is_already_open(client, admin, reviewer):
    form = client.get(make_link(admin, reviewer)).url
    make_link(admin, reviewer)
    client.post(form, dict.fromkeys(["new_password1", "new_password2"], "another-horse-7"))
    reviewer.refresh_from_db()
    assert not reviewer.check_password("another-horse-7")


def test_making_a_link_logs_nobody_out(client, admin, reviewer):
    client.force_login(reviewer)
    make_link(admin, reviewer)
    assert is_logged_in(client)


@pytest.mark.parametrize("deactivate", [on_the_users_page, in_djangos_admin, before_the_upgrade])
def test_reactivating_revives_no_session_link_or_token(client, admin, reviewer, deactivate):
    client.force_login(reviewer)
    reviewer.refresh_from_db()
    link, token = make_link(admin, reviewer), create_token(user=reviewer, name="ci", by=None)
    assert (is_logged_in(client), opens(link), user_with_token(token)) == (True, True, reviewer)

    deactivate(admin, reviewer)
    reviewer.refresh_from_db()
    team.set_active(by=admin, user=reviewer, is_active=True)
    assert (is_logged_in(client), opens(link), user_with_token(token)) == (False, False, None)

    client.force_login(reviewer)
    assert is_logged_in(client)
    assert opens(make_link(admin, reviewer))
