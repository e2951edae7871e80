"""How messages are worded, sent and tried again."""

from datetime import UTC, datetime, timedelta

import pytest

from qa.alerts.channels import send_digest, send_test
from qa.alerts.models import Channel, Message, Topic
from qa.alerts.services import raise_alert
from qa.alerts.sweep import sweep
from qa.calls.storing import store_calls
from qa.demo.calls import sample_calls
from qa.insights.models import Occurrence
from qa.insights.patterns import ranked_patterns
from qa.insights.periods import Period
from tests.support.alerts import add_channel, sweep_after
from tests.support.calls import false_booking, store
from tests.support.insights import history
from tests.support.vendor_server import Reply

MONDAY = datetime(2026, 7, 20, 8, tzinfo=UTC)


@pytest.fixture
def news(agent):
    Channel.objects.update(topics=[Topic.REGRESSED_FIX])
    raise_alert(agent=agent, kind=Topic.REGRESSED_FIX, key="1", text="It is back.", path="/fixes/")


def test_names_stay_text_in_headers_and_in_chat(agent, chat, mailbox, news):
    agent.name = "Äir & <!channel> @here [a](b)\r\nBcc: x@example.com"
    agent.save()

    sweep_after()

    (letter,) = mailbox.letters
    assert letter.recipients == ["lead@example.com"]
    assert letter["Bcc"] is None
    assert "Äir & <!channel> @here [a](b)  Bcc: x@example.com" in letter["Subject"]
    (request,) = chat.requests
    assert request.json["mrkdwn"] is False
    assert request.json["text"].startswith("Äir &amp; &lt;!channel&gt; @\u200bhere [a]\u200b(b)")


def test_failed_post_is_tried_again_after_a_wait_and_holds_up_no_other(chat, mailbox, news):
    chat.script(Reply(b"rollup_error", 500), Reply(b"", 429))

    sweep_after()
    sweep_after(seconds=30)
    assert (len(chat.requests), len(mailbox.letters)) == (1, 1)
    assert chat.channel.messages.get().problem == "The webhook answered 500 (rollup_error)."

    for minutes in (2, 10, 60):
        sweep_after(minutes=minutes)
    assert len(chat.requests) == 3
    assert chat.channel.messages.get().sent_at


def test_message_is_given_up_after_a_day_of_tries(chat, news):
    chat.script(*[Reply(b"", 503)] * 9)

    for days in range(9):
        sweep_after(days=days)

    message = Message.objects.get()
    assert (len(chat.requests), message.sent_at, message.job) == (7, None, None)


@pytest.mark.parametrize(
    ("reply", "problem"),
    [
        (Reply(b"no_service", 404), "404 (no_service)."),
        (Reply(b"<h1>Private page</h1>", 403), "403."),
        (Reply(b"", 302, {"location": "/services/elsewhere"}), "302."),
    ],
)
def test_refusal_is_final_and_quotes_only_an_error_code(chat, news, reply, problem):
    chat.script(reply)

    sweep_after()
    sweep_after(hours=1)

    assert len(chat.requests) == 1
    assert Message.objects.get().problem == f"The webhook answered {problem} Check its address."


def test_webhook_that_hangs_up_is_tried_again_and_its_address_is_not_shown(chat, news):
    chat.finish_request = lambda request, address: None

    sweep_after()

    message = Message.objects.get()
    assert message.job
    assert message.problem.startswith("Could not reach the webhook")
    assert "secret" not in message.problem


@pytest.mark.parametrize(("refusal", "letters"), [("451 Try later", 1), ("550 No such user", 0)])
def test_mail_is_tried_again_only_if_the_server_says_so(mailbox, news, refusal, letters):
    mailbox.refusals.append(refusal)

    sweep_after()
    sweep_after(minutes=2)

    assert len(mailbox.letters) == letters
    assert Message.objects.get().problem == f"The mail server refused the address ({refusal[:3]})."


def test_email_without_a_mail_server_fails_visibly(admin):
    message = send_test(channel=add_channel(admin, "lead@example.com"), user=admin)

    assert not message.sent_at
    assert "Set CALLQA_EMAIL_URL" in message.problem


def test_webhook_saved_under_another_key_asks_to_be_entered_again(chat, admin, settings):
    settings.SECRET_KEY = "another"

    assert "Enter it again" in send_test(channel=chat.channel, user=admin).problem


def test_digest_goes_once_a_week_with_the_figures_and_the_top_five(agent, mailbox, reviewer):
    Channel.objects.update(topics=[Topic.DIGEST], created_at=MONDAY - timedelta(days=1))
    made = sample_calls(60, MONDAY - timedelta(hours=9), days=13)
    store_calls(agent=agent, calls=[item.call for item in made], audit_rate=0)
    store(false_booking("blind"), audit=True)

    sweep(MONDAY - timedelta(minutes=1))
    assert not mailbox.letters
    sweep(MONDAY + timedelta(days=1))
    sweep(MONDAY + timedelta(days=2))

    (letter,) = mailbox.letters
    body, sunday = letter.get_content(), MONDAY.date() - timedelta(days=1)
    week = history(agent, reviewer, Period.ending(sunday, days=7)).overall
    assert letter["Subject"] == "[callqa] Weekly digest, 13 – 19 Jul"
    assert f"Calls: {week.calls}. Week before: {60 - week.calls}." in body
    assert f"Mean score: {week.mean()}, {week.coverage()}." in body
    assert f"- Conversion: {week.conversion()}." in body
    assert "Scores are provisional" in body
    assert "Left out until audited: 1 call." in body
    ranked = ranked_patterns(history(agent, reviewer))
    named = [f"{item.pattern.get_absolute_url()}?" in body for item in ranked]
    assert named[:6] == [True] * 5 + [False]
    assert not any(found.reason in body for found in Occurrence.objects.all())

    sweep(MONDAY + timedelta(days=7))
    assert len(mailbox.letters) == 2


def test_new_channel_waits_for_monday_but_can_ask_for_a_digest(chat, admin):
    sweep_after()
    assert not chat.texts

    send_digest(channel=chat.channel, user=admin)
    assert chat.texts[0].startswith("Weekly digest")
    assert "No calls have arrived yet." in chat.texts[0]
