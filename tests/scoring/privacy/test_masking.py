import json

import pytest

from scoring.call import Call
from scoring.drafting.prompt_edit import draft_edit
from scoring.judges import make_judge
from scoring.judges.base import JudgeError
from scoring.llm import ModelError
from scoring.privacy.mask import Mask
from scoring.privacy.name_model import name_model
from scoring.rubric import load_rubric
from tests.support.calls import booking
from tests.support.messages_server import says, verdict


@pytest.mark.parametrize(
    "spelling",
    [
        "+15125550142",
        "512-555-0142",
        "(512) 555-0142",
        "512.555.0142",
        "1 512 555 0142",
        "512, 555, 0142",
        "5125550142",
        "512\u2013555\u20130142",
        "512 - 555 - 0142",
        "512\xa0555\xa00142",
        "five one two, triple five, oh one four two",
        "555-0142",
        "five one two, five five five, oh one four two",
        "5 1 2 5 5 5 0 1 4 2",
    ],
)
def test_phone_number_has_one_placeholder_however_it_is_said(spelling):
    masked = Mask().text(f"Not +15125550199 but {spelling}, that is +1 (512) 555-0142.")
    assert masked == "Not [PHONE_1] but [PHONE_2], that is [PHONE_2]."


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("Jo.Lee@example.com or jo dot lee at example dot com.", "[EMAIL_1] or [EMAIL_1]."),
        ("4111.1111.1111.1111", "[card removed]"),
        ("+1 737 555 0188 or +44 7375 550188", "[PHONE_1] or [PHONE_2]"),
        ("18 Quillwort Lane, not 80 Quillwort Ln", "[ADDRESS_1], not [ADDRESS_2]"),
        ("eighteen quillwort lane or 18 Quillwort Lane", "[ADDRESS_1] or [ADDRESS_1]"),
        ("Vivo en calle de Alcalá 42.", "Vivo en [ADDRESS_1]."),
        (
            "Will you tell Mark Brown? Mr Brown waits.",
            "Will you tell [NAME_1] [NAME_2]? Mr [NAME_2] waits.",
        ),
        ("Ask Maria on Monday, April 6.", "Ask [NAME_1] on Monday, April 6."),
        ("It is Goethe Straße 5.", "It is [ADDRESS_1]."),
        ("yeah so my husband rajesh booked it", "yeah so my husband [NAME_1] booked it"),
        ("My name is Okafor, O-K-A-F-O-R.", "My name is [NAME_1], [NAME_1]."),
        ("5125550142x12, #5125550142, %2B15125550142", "[PHONE_1]x12, #[PHONE_1], %2B[PHONE_1]"),
        ("+44 20 7946 0958 or 020 7946 0958", "[PHONE_1] or [PHONE_1]"),
        ("512-555-0142 512-555-0199", "[PHONE_1] [PHONE_2]"),
    ],
)
def test_each_detail_has_a_stand_in_of_its_own(text, masked):
    assert Mask().text(text) == masked


def test_a_date_is_not_put_to_the_name_model(monkeypatch):
    asked = []
    monkeypatch.setattr(name_model(), "names_in", lambda text: asked.append(text) or ())
    Mask().text("I have Friday, August 14. We come on Monday. This is June 555 0142.")
    assert asked == ["This is June 555 0142."]


def test_a_number_in_json_is_hidden_if_its_key_names_a_phone():
    arguments = {"caller": 5125550142, "tel": 5125550142.0, "job_id": 8802310000}
    call = Call(id="c-1", turns=[], tool_calls=[{"name": "look_up", "arguments": arguments}])
    (masked,) = Mask().call(call).tool_calls
    assert masked.arguments == {"caller": "[PHONE_1]", "tel": "[PHONE_1]", "job_id": 8802310000}


@pytest.mark.parametrize(
    "text",
    [
        "2026-07-15T13:00:00Z to 2026-07-15 15:00",
        "It is $1,249.00 for job 8802310 in 78701",
        "order #880231-12, at 800\u20131000 dollars",
        "Order number 4602305039 flies from Denver to IAH on May 20. Will that do?",
        "eight to ten, or one to three on 07-15-2026",
    ],
)
def test_what_the_judge_needs_is_left_alone(text):
    assert Mask().text(text) == text


def test_records_and_variables_name_what_speech_alone_would_not():
    found = {"customer": {"name": "Hope Day"}, "address": "580 Broadway", "item_id": "4602305039"}
    call = Call(
        id="c-1",
        turns=[
            {"speaker": "agent", "text": "This is Wren on 512-555-0100. Is that Hope, with Sunny?"},
            {
                "speaker": "caller",
                "text": "hope day, yes, at 580 broadway. I hope 4602305039 came.",
            },
        ],
        tool_calls=[{"name": "look_up", "result": json.dumps(found)}],
        variables={"contact_name": "Sunny"},
        instructions="You are ringing Hope Day on 737-555-0188.",
    )
    mask = Mask(public="Our agent is Wren. Ring +1 512 555 0100.")
    shown = mask.call(call)
    assert shown.instructions == "You are ringing [NAME_1] [NAME_2] on [PHONE_1]."
    assert [turn.text for turn in shown.turns] == [
        "This is Wren on 512-555-0100. Is that [NAME_1], with [NAME_3]?",
        "[NAME_1] [NAME_2], yes, at [ADDRESS_1]. I hope 4602305039 came.",
    ]
    assert shown.variables == {"contact_name": "[NAME_3]"}
    assert shown.tool_calls[0].result == found | {
        "customer": {"name": "[NAME_1] [NAME_2]"},
        "address": "[ADDRESS_1]",
    }
    assert mask.original("[NAME_2], yes, at [ADDRESS_1]", call.turns[1].text) == (
        "day, yes, at 580 broadway"
    )


@pytest.mark.parametrize(
    ("setting", "choice", "is_on"),
    [
        ("", None, True),
        ("0", None, False),
        ("0", True, True),
        ("", False, False),
        ("1", False, True),
    ],
)
def test_masking_is_on_unless_someone_turns_it_off(monkeypatch, setting, choice, is_on):
    monkeypatch.setenv("CALLQA_MASK_FOR_JUDGE", setting)
    assert make_judge("claude", mask=choice).model.masks is is_on


def test_nothing_is_sent_if_names_cannot_be_found(messages_server, monkeypatch, tmp_path):
    monkeypatch.setenv("CALLQA_NAME_MODEL", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    judge, rubric = make_judge("claude"), load_rubric("general")
    for send in (judge.observe, lambda call, rubric: judge.submit([call], rubric)):
        with pytest.raises(JudgeError, match="Nothing was sent") as refusal:
            send(booking(), rubric)
        assert refusal.value.retryable
    with pytest.raises(ModelError, match="Nothing was sent"):
        draft_edit(judge.model, prompt="", failure="", hypothesis="Rude.", findings=[])
    assert messages_server.requests == []


def test_a_scenario_run_is_sent_as_it_is_under_the_same_version(messages_server):
    messages_server.respond = lambda request: says(verdict())
    judge, rubric = make_judge("claude"), load_rubric("general")
    judge.for_invented_calls().observe(booking(), rubric)
    assert "+15125550142" in json.dumps(messages_server.requests)
    assert judge.for_invented_calls().version(rubric) == judge.version(rubric)
