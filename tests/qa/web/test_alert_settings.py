import pytest
from django.urls import reverse

from qa.accounts.models import AuditEvent
from qa.alerts.models import Channel, Message
from tests.support.alerts import add_channel
from tests.support.browser import assert_accessible, log_in
from tests.support.calls import false_booking, store
from tests.support.vendor_server import Reply

INDEX = "/settings/alerts/"


def test_admin_adds_a_webhook_sees_a_test_fail_and_sends_it_again(page, chat, admin):
    chat.channel.delete()
    chat.script(Reply(b"channel_is_archived", 410))
    store(false_booking())
    log_in(page, admin)
    page.goto(INDEX)

    page.get_by_label("Email address or webhook address").fill(f" {chat.address} ")
    page.get_by_role("button", name="Add", exact=True).click()
    page.get_by_role("button", name="Send a test").click()
    page.get_by_text("Not sent to").wait_for()
    assert "410 (channel_is_archived)" in page.inner_text("main")
    assert "secretsecret" not in page.content()
    assert_accessible(page)

    page.goto("/")
    page.emulate_media(color_scheme="dark")
    assert_accessible(page)
    page.get_by_role("link", name="See why").click()
    page.get_by_role("button", name="Try now").click()
    page.get_by_text("on try 2").wait_for()
    assert "Failing" not in page.inner_text("main")
    assert len(chat.texts) == 2
    assert page.url.removesuffix(INDEX) in chat.texts[1]


@pytest.mark.parametrize(
    ("form", "problem"),
    [
        ({"address": ""}, "Give one email address"),
        ({"address": "a@example.com, b@example.com"}, "Give one email address"),
        ({"address": "a@example.com\nBcc: b@example.com"}, "Give one email address"),
        ({"address": "hooks.example.com/services/1"}, "Give one email address"),
        ({"address": "http://chat.example.com/hook"}, "must begin with https://"),
        ({"address": "https://chat.example.com/ho\x01ok"}, "invisible character"),
        ({"address": "https://chat.example.com:99999/hook"}, "Give one email address"),
        ({"address": "https://ch☃t.example.com/hook"}, "Give one email address"),
        ({"address": "Lead@example.com"}, "on the list already"),
        ({"address": "b@example.com", "topics": []}, "Choose at least one"),
    ],
)
def test_bad_channel_is_refused_with_its_cause(client, admin, form, problem):
    add_channel(admin, "lead@example.com")
    client.force_login(admin)

    assert problem in client.post(INDEX, {"topics": ["digest"]} | form).text
    assert Channel.objects.count() == 1


def test_edit_keeps_the_address_and_removal_is_recorded(client, admin, chat):
    client.force_login(admin)
    pk = chat.channel.pk

    client.post(reverse("alerts:channel", args=[pk]), {"topics": ["digest"]})
    client.post(reverse("alerts:digest", args=[pk]))
    assert (Channel.objects.get().topics, len(chat.texts)) == (["digest"], 1)
    assert "secretsecret" not in str(Channel.objects.values().get())

    client.post(reverse("alerts:remove", args=[pk]))
    assert not Message.objects.exists()
    assert AuditEvent.objects.filter(action="alert_channel.removed").exists()


def test_only_admins_see_or_change_channels(client, reviewer, viewer, chat):
    names = ("channel", "test", "digest", "remove", "retry")
    paths = [INDEX, *(reverse(f"alerts:{name}", args=[chat.channel.pk]) for name in names)]

    assert client.get(INDEX).url.startswith("/login/")
    for user in (viewer, reviewer):
        client.force_login(user)
        assert {client.post(path).status_code for path in paths} == {403}
        assert client.get(INDEX).status_code == 403


def test_queries_do_not_grow_with_the_history(client, admin, agent, django_assert_max_num_queries):
    for number in range(5):
        channel = add_channel(admin, f"{number}@example.com", agent=agent)
        channel.messages.create(subject="A test message")
    client.force_login(admin)

    with django_assert_max_num_queries(6):
        assert client.get(INDEX).text.count("A test message") == 5
