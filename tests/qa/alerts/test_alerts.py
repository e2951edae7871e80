"""What raises an alert, and how many messages it makes."""

from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from qa.agents.judges import current_judge
from qa.agents.models import Agent
from qa.alerts import sweep
from qa.alerts.conditions import ongoing_alerts
from qa.alerts.models import Alert, Channel, Message, Topic
from qa.alerts.services import raise_alert
from qa.calls.models import Call
from qa.calls.storing import store_calls
from qa.insights.totals import count_all_changes
from tests.support.alerts import SITE, sweep_after
from tests.support.calls import LINES, booking, false_booking, store
from tests.support.reviews import audit, review

GAS = (LINES[0], "I smell gas in the kitchen, it is really strong.", *LINES[2:])


def ago(**time):
    return timezone.now() - timedelta(**time)


def capped(call_id, **options):
    return store(false_booking(call_id, started_at=ago(minutes=2)), **options)


def arrive(agent, times, make=booking, **options):
    """Calls that each arrived as it began."""
    calls = [make(f"{make.__name__}-{time}", started_at=time) for time in times]
    store_calls(agent=agent, calls=calls, audit_rate=0, **options)
    rows = agent.calls.filter(external_id__in=[call.id for call in calls])
    rows.update(arrived_at=F("started_at"))
    return rows


def silent(call_id, **fields):
    return booking(call_id, lines=(LINES[0], "..."), tool_calls=[], **fields)


def test_capped_call_is_sent_once_with_a_link_and_nothing_of_the_caller(chat, mailbox):
    call = capped("+15125550142-at-noon")
    store(booking("clean", started_at=ago(minutes=1)))

    sweep_after()
    sweep_after(minutes=1)

    (letter,) = mailbox.letters
    (posted,) = chat.texts
    assert letter["Subject"] == f"[callqa] {call.agent}: A call was capped"
    for sent in (letter.get_content(), posted):
        assert f"Call {call.pk} was capped: " in sent
        assert "False confirmation" in sent
        assert f"{SITE}/calls/{call.pk}/" in sent
        assert "5550142" not in sent
        assert not any(line in sent for line in LINES)


def test_run_of_capped_calls_is_one_message_and_a_later_call_is_news_again(chat):
    for minutes in range(0, 200, 40):
        capped(f"outage-{minutes}")
        sweep_after(minutes=minutes)
    assert len(chat.texts) == 1

    capped("afterwards")
    sweep_after(minutes=160 + 61)
    assert len(chat.texts) == 2


def test_outage_does_not_hide_a_missed_emergency(chat):
    capped("outage")
    sweep_after()

    store(booking("gas", lines=GAS, started_at=ago(minutes=1)))
    sweep_after(minutes=1)

    assert "Emergency missed" in chat.texts[1]


def test_emergency_found_later_in_a_call_that_was_already_capped_is_sent_once(chat):
    call = capped("worse")
    sweep_after()

    Call.objects.filter(pk=call.pk).update(caps=[*call.caps, "missed_emergency"])
    sweep_after(minutes=1)
    sweep_after(hours=2)

    assert ["Emergency missed" in text for text in chat.texts] == [False, True]


def test_import_sends_one_message_when_it_is_scored_and_none_for_old_calls(agent, chat):
    arrive(agent, [ago(days=3)], false_booking, bulk=True)
    sweep_after()
    imported = arrive(agent, [ago(hours=hour) for hour in range(1, 9)], false_booking, bulk=True)
    unscored = imported.filter(pk=imported.last().pk)
    unscored.update(scoring_due_at=timezone.now())
    sweep_after()
    assert not chat.texts

    unscored.update(scoring_due_at=None)
    sweep_after(hours=2)
    sweep_after(hours=4)

    assert [text.count("was capped:") for text in chat.texts] == [5]


def test_blind_call_is_revealed_only_if_a_message_names_it(chat, reviewer):
    named = capped("named", audit=True)
    sweep_after()
    joined = capped("joined", audit=True)
    sweep_after(minutes=1)
    Channel.objects.update(topics=[Topic.DIGEST])
    unwanted = capped("unwanted", audit=True)
    sweep_after(hours=3)

    assert [call.is_blind_to(reviewer) for call in (named, joined, unwanted)] == [False, True, True]
    assert audit(named, reviewer).was_revealed


def test_channel_hears_only_of_its_agent(agent, chat):
    other = Agent.objects.create(slug="plumbing", name="Plumbing")
    Channel.objects.update(agent=other, topics=[Topic.CAPPED_CALL])

    capped("one")
    sweep_after()

    assert not chat.texts
    assert Alert.objects.get(agent=agent).state == Alert.State.QUIET


def test_missed_cap_and_suspended_judge_share_a_message(agent, chat, reviewer):
    call = store(booking())
    review(
        call, reviewer, added=[{"criterion": "invented_price", "turns": [3], "reason": "Ms Ito"}]
    )
    current_judge(agent).acceptances.create(action="suspended", reason="It passes too many.")

    sweep_after()
    sweep_after(minutes=1)

    (text,) = chat.texts
    assert f"the judge missed in call {call.pk}: Invented price" in text
    assert "was suspended, so its scores are provisional again. It passes too many." in text
    assert "Ito" not in text


def test_missed_cap_waits_a_day_for_the_second_blind_audit(chat, reviewer, admin):
    call = store(booking())
    review(call, reviewer, added=[{"criterion": "invented_price", "turns": [3]}])
    Call.objects.update(drawn_for_audit=True, audit_probability=1, audits_due=1)

    sweep_after()
    assert not chat.texts
    sweep_after(hours=25)
    assert len(chat.texts) == 1


def test_outage_with_two_symptoms_sends_one_message_and_the_next_outage_another(agent, chat):
    stuck = arrive(agent, [ago(minutes=minute) for minute in range(20, 26)])
    stuck.update(status="pending")
    sweep_after()
    assert not chat.texts

    sweep_after(minutes=10)
    stuck.filter(pk__gt=stuck.earliest("pk").pk).update(status="incomplete")
    sweep_after(minutes=20)
    sweep_after(minutes=30)
    assert {alert.kind for alert in ongoing_alerts(agent)} == {"scoring_backlog", "unscorable"}
    assert len(chat.texts) == 1
    assert "Scoring has fallen behind: 6 calls are waiting" in chat.texts[0]

    stuck.update(status="scored")
    sweep_after(minutes=40)
    assert not ongoing_alerts(agent)
    stuck.update(status="pending")
    sweep_after(minutes=50)
    assert len(chat.texts) == 2


def test_import_that_waits_to_be_scored_is_no_backlog(agent, chat):
    arrive(agent, [ago(hours=2)], bulk=True).update(status="pending")

    sweep_after()

    assert not chat.texts


@pytest.mark.parametrize(("usually_silent", "messages"), [(0, 1), (6, 0)])
def test_unscorable_calls_are_measured_against_the_usual_rate(
    agent, chat, usually_silent, messages
):
    arrive(agent, [ago(days=10, minutes=n) for n in range(usually_silent)], silent)
    arrive(agent, [ago(days=11, minutes=n) for n in range(6)])
    count_all_changes(agent)
    arrive(agent, [ago(minutes=n) for n in range(5)], silent)

    sweep_after()

    assert [text.count("5 of the latest 5 calls") for text in chat.texts] == [1] * messages


def test_silence_is_news_only_in_hours_that_usually_have_calls(agent, chat):
    busy_hours = [ago(days=7, hours=-5, minutes=n) for n in range(8)]
    arrive(agent, [ago(days=8), *busy_hours, ago(minutes=5)])

    sweep_after(hours=4)
    assert not chat.texts

    sweep_after(hours=6)
    sweep_after(hours=30)
    (text,) = chat.texts
    assert "At least 8 would usually have come" in text

    arrive(agent, [ago(hours=-31)])
    sweep_after(hours=31)
    assert not ongoing_alerts(agent)


def test_flagged_calls_that_pile_up_are_reported_on_the_third_day(agent, chat):
    Channel.objects.update(topics=[Topic.REVIEW_BACKLOG])
    arrive(agent, [ago(days=2, minutes=n) for n in range(25)], false_booking)

    sweep_after()
    assert not chat.texts
    sweep_after(days=1)
    assert "25 recent flagged calls have waited over 3 days" in chat.texts[0]


def test_broken_check_does_not_silence_the_others(chat, monkeypatch, caplog):
    monkeypatch.setattr(sweep, "NOTICERS", (lambda agent, now: 1 / 0, *sweep.NOTICERS))
    capped("one")

    sweep_after()

    assert len(chat.texts) == 1
    assert "A step of alerting failed" in caplog.text


def test_history_is_forgotten_after_ninety_days(agent, chat):
    raise_alert(agent=agent, kind=Topic.REGRESSED_FIX, key="1", text="It is back.", path="/")
    sweep_after()

    sweep.forget_old_alerts(ago(days=-89))
    assert (Alert.objects.count(), Message.objects.count()) == (1, 1)
    sweep.forget_old_alerts(ago(days=-91))
    assert (Alert.objects.count(), Message.objects.count()) == (0, 0)
