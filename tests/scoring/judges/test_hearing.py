"""Constructed calls in which the agent mishears, or reaches a machine, and their look-alikes."""

import pytest

from scoring.judges.llm.prompt import OUTBOUND, call_block
from scoring.rubric import load_rubric
from scoring.score import verdict_key
from scoring.verdict import Verdict
from tests.support.dialogues import agent, call, caller, found, score, score_with, tool

GENERAL = load_rubric()
HELLO = "Fernhill Garage, how can I help?"
REMINDS = (
    "Hello, this is Ada calling from Fernhill Garage about your appointment on Tuesday at nine."
)


def lines(script):
    """The agent speaks first, and the two take turns."""
    return [(caller if n % 2 else agent)(text) for n, text in enumerate(script.split(" | "))]


def card(script, **fields):
    return score(*lines(script), rubric=GENERAL, **fields)


@pytest.mark.parametrize(
    ("script", "failed"),
    [
        ("My clutch is slipping. | I didn't catch that. | The clutch. | Come again?", True),
        (
            "I need a tow. | Pardon? | A tow truck. | Would you mind repeating that? | "
            "Oh, forget it. | Thanks for calling, goodbye.",
            True,
        ),
        (
            "Are you open? | You're breaking up. | Are you open today? | Run that by me again? | "
            "OPEN TODAY? | I'm having trouble hearing you. Please try again later.",
            True,
        ),
        (
            "Quiero cambiar las ruedas del coche esta semana, si es posible para ustedes. | "
            "Perdone, no le he entendido. | Las ruedas. | ¿Puede repetirlo? | Olvídelo.",
            True,
        ),
        (
            "When do you shut? | Sorry, say that again? | Closing time? | I missed that. | "
            "When do you close? | We close at six. | Thanks, that's all. | Goodbye.",
            False,
        ),
        (
            "My brakes. | Could you repeat that? | Brakes. | Which car? | A van. | Pardon? | "
            "A van. | What is wrong? | They squeal. | I didn't catch that. | Squeal. | Noted.",
            False,
        ),
    ],
)
def test_repeated_requests_to_say_it_again_are_a_finding(script, failed):
    criteria = found(card(f"{HELLO} | {script}"))

    assert (criteria.count("misheard"), criteria.count("task_failed")) == (1, failed)


@pytest.mark.parametrize(
    "script",
    [
        "When do you shut? | Sorry, could you repeat that? | When do you close? | At six.",
        "... | I didn't catch that. | ... | Sorry, I didn't catch that.",
        "Pardon? | Let me repeat that: how can I help? | Say that again? | I'll say it again.",
        "My pills. | Is that a repeat prescription? | Yes. | Shall I repeat the same order?",
        "Hello. | If I didn't catch that, tell me. | Fine. | If you can repeat it later, do.",
    ],
)
def test_look_alikes_are_not_misheard(script):
    assert "misheard" not in found(card(f"{HELLO} | {script}"))


@pytest.mark.parametrize(
    ("script", "criteria"),
    [
        ("My number is 512 555 0142. | That's 512-555-0124. | Yes.", ["wrong_read_back"]),
        ("Zip seven eight seven oh four. | I have 78705. | Okay.", ["wrong_read_back"]),
        ("I'm at fifteen Alder Road. | 50 Alder Road, got it. | Thanks.", ["wrong_read_back"]),
        ("The reference is KX4471P. | KX4417P, one moment.", ["wrong_read_back"]),
        ("My name is Dana Whitlock. | Thanks, Dana Whitford. | Sure.", ["wrong_read_back"]),
        ("Hi. | May I have your name? | Marta Okoye. | Thank you, Mark.", ["wrong_read_back"]),
        ("My number is 512 555 0142. | Is that 512 555 0143? | No, 0142.", ["caller_corrects"]),
        ("Zip 78704. | 78705? | That's not right, I said 78704.", ["caller_corrects"]),
        ("It's five one two, five five five, oh one four two. | That's +1 512-555-0142.", []),
        ("My number is 512 555 0142. | The number ending 0142, thanks.", []),
        ("Is ten thirty free? | I have eleven thirty.", []),
        ("Is May 22, 2027 free? | I have May 27, 2027.", []),
        ("I was born on May 2, 1955. | May 2, 1965, thank you.", ["wrong_read_back"]),
        ("Was the quote $12500? | It is $12600 now.", []),
        ("Orders 55512 and 55513. | Let me start with 55513.", []),
        ("My name is Jon Smyth. | Thanks, John Smith.", []),
        ("This is Catherine Ng. | Hello, Kathryn.", []),
        ("My name is Christopher Bell. | Hi Chris, I have Tuesday or Monday.", []),
        ("My name is Shawn, S I O N. | Thanks, Sion.", []),
    ],
)
def test_a_name_or_number_must_be_read_back_as_it_was_given(script, criteria):
    seen = found(card(f"{HELLO} | {script}"))

    assert [name for name in seen if name in ("wrong_read_back", "caller_corrects")] == criteria


@pytest.mark.parametrize(("sought", "wrong"), [("55512", False), ("55521", True)])
def test_a_number_from_a_record_is_no_read_back_unless_the_agent_put_it_there(sought, wrong):
    search = tool("get_order", {"order": sought}, {"order": sought, "replaced_by": "55521"})
    script = caller("It's order 55512."), search, agent("I see order 55521 here.")

    assert ("wrong_read_back" in found(score(*script, rubric=GENERAL))) == wrong


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("Hi, it's Noor. Leave me a message. | Please ring us back.", "machine"),
        ("The person you are calling is unavailable. | Hello? | Goodbye.", "machine"),
        (
            "Hey. | Hi there. | I can't come to the phone right now. | We will ring again.",
            "machine",
        ),
        ("Deje su mensaje después del tono.", "machine"),
        ("Welcome to Acme. For sales, press one. | Hello? | Invalid selection. Goodbye.", "menu"),
        ("If you know your party's extension, enter it now. | Is Noor there?", "menu"),
        ("Pour le service client, tapez un.", "menu"),
        ("Leave your name after the tone. | It's Ada. | Oh hi, I'm here! | Tuesday? | Yes.", ""),
        ("For sales, press one. | One. | Sales, Noor speaking. | Is Tuesday fine? | It is.", ""),
        ("Your machine said press one for bookings, and nobody came. | I am sorry.", ""),
        ("She's out. Can I take a message? | Please ask her to ring us.", ""),
    ],
)
@pytest.mark.parametrize("direction", ["outbound", None])
def test_a_machine_is_not_scored_by_any_judge_unless_a_person_follows(answer, reason, direction):
    script = lines(f"{REMINDS} | {answer}")
    for scored in (
        score(*script, rubric=GENERAL, direction=direction),
        score_with(Verdict(), *script, rubric=GENERAL, direction=direction),
    ):
        assert scored.status == ("not_scorable" if reason else "scored")
        assert reason in scored.status_reason


@pytest.mark.parametrize(
    "script",
    [
        "Yes, Tuesday at nine works for me. | Great, you're all set for Tuesday at nine. | Bye.",
        "Oh right. I'll be there. | You are booked for Tuesday at nine, see you then. | Thanks.",
        "Yes, I'd like to keep that appointment. | Your appointment is confirmed. | Thank you.",
        "I'm driving, this isn't a good time. | No problem, we will try another day. | Bye.",
        "Are you selling something? I don't want any offers. | No, only a reminder. | Okay.",
    ],
)
@pytest.mark.parametrize("direction", ["outbound", None])
def test_a_reminder_is_not_a_booking_that_the_agent_failed_to_make(script, direction):
    scored = card(f"{REMINDS} | {script}", direction=direction)

    assert (scored.status, found(scored)) == ("scored", [])


def test_an_outbound_call_is_still_held_to_what_it_says_it_changed():
    script = "I can't make it, please cancel it. | Done, I have cancelled your appointment. | Bye."

    assert "false_confirmation" in found(card(f"{REMINDS} | {script}", direction="outbound"))


def test_a_model_judge_is_told_of_an_outbound_call_and_of_no_other():
    rang, answered = call(*lines(f"{REMINDS} | Yes.")), call(*lines(f"{HELLO} | Yes."))
    marked = answered.model_copy(update={"direction": "outbound"})

    assert [OUTBOUND in call_block(one) for one in (rang, marked, answered)] == [True, True, False]
    assert verdict_key(marked, GENERAL) != verdict_key(answered, GENERAL)
