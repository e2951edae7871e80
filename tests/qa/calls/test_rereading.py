"""A source that is read again, by a mended reader or with its agent named."""

import pytest

from qa.calls.models import Call, SourceEvent
from qa.calls.rows import load_call
from qa.calls.second_reading import LEFT_OUT
from qa.calls.storing import store_calls
from qa.ingest.models import Delivery
from scoring.formats import read_call
from tests.support import exports
from tests.support.calls import store
from tests.support.exports import SAID, said, tools
from tests.support.reviews import review
from tests.support.webhooks import SECRETS, deliver

ENTRIES = exports.retell()["transcript_with_tool_calls"]
LOOKUP = [ENTRIES[3] | {"name": "find_caller", "tool_call_id": "t0"}]
PRESSED = ("caller", "[keypad] 1")
WHOLE = exports.retell(
    [ENTRIES[0], {"role": "dtmf", "digit": "1"}, *ENTRIES[1:], {"role": "dtmf", "digit": "1"}],
    pre_session_transcript_with_tool_calls=LOOKUP,
)


def stored_earlier(call):
    row = store(call)
    SourceEvent.objects.update(reading=0)
    return row


def result_of(agent, call):
    return store_calls(agent=agent, calls=[call])[0].result


def cited_words(scorecard):
    return {turn.text for deduction in scorecard.deductions.all() for turn in deduction.turns.all()}


def test_an_unreviewed_call_gains_its_turns_and_old_findings_keep_their_words(agent):
    row = stored_earlier(read_call(exports.retell()))
    earlier, cited = row.scorecard, cited_words(row.scorecard)
    assert [result_of(agent, read_call(WHOLE)) for _ in range(2)] == ["updated", "duplicate"]
    call = load_call(row := Call.objects.get())
    assert (said(call), call.unread) == ([SAID[0], PRESSED, *SAID[1:], PRESSED], ())
    assert [(t.name, t.after_turn) for t in call.tool_calls] == [
        ("cancel_job", 3),
        ("find_caller", 0),
    ]
    assert (cited_words(earlier), row.scorecard != earlier) == (cited, True)


def test_a_reviewed_call_keeps_its_numbers_when_its_deliveries_are_read_again(
    agent, admin, client, monkeypatch
):
    review(stored_earlier(read_call(exports.retell())), admin)
    for name, value in SECRETS.items():
        monkeypatch.setenv(name, value)
    with monkeypatch.context() as patch:
        patch.setattr("qa.ingest.reading.store_calls", lambda **_: [])
        deliver("retell", {"event": "call_ended", "call": WHOLE})
    assert Delivery.objects.get().status == "read"

    client.force_login(admin)
    assert "1 queued" in client.post("/connections/deliveries/read-again/", follow=True).text
    call = load_call(row := Call.objects.get())
    assert said(call) == [*SAID, PRESSED]
    assert (call.tool_calls[0].name, call.tool_calls[0].after_turn) == ("cancel_job", 2)
    assert f"{LEFT_OUT.capitalize()}: 1, from the caller" in client.get(row.get_absolute_url()).text
    assert not SourceEvent.objects.filter(kind="conflict").exists()


@pytest.mark.parametrize(
    ("source", "misread"),
    [
        ({"id": "c", "messages": exports.around()}, {"tool_calls": ()}),
        (
            {"conversation_id": "c", "agent_id": "a", "transcript": [], "user_message_count": 2},
            {"transcript_withheld": False},
        ),
        (exports.vapi("worker-shutdown"), {"end_reason": "a longer and wrong ending"}),
    ],
)
def test_the_newer_reading_wins_though_it_says_less(agent, source, misread):
    call = read_call(source)
    stored_earlier(call.model_copy(update=misread))
    assert result_of(agent, call) == "updated"
    assert load_call(Call.objects.get()) == call


def test_another_call_under_the_id_is_still_a_conflict(agent):
    stored_earlier(read_call(exports.retell()))
    assert result_of(agent, read_call(exports.retell(ENTRIES[1:]))) == "conflict"
    assert tools(load_call(Call.objects.get())) == [("cancel_job", "error")]


def test_naming_the_agent_corrects_a_guess_and_a_guess_undoes_nothing(agent):
    text = {"transcript": "Ann: Hello.\nBo: Hi.\nAnn: Are you open?\nBo: Yes."}
    store(read_call(text))
    assert result_of(agent, told := read_call(text, agent_speaker="Bo")) == "updated"
    assert result_of(agent, read_call(text)) == "duplicate"
    assert load_call(Call.objects.get()) == told
