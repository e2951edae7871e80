import pytest

from scoring.example import RUBRIC_FILE
from scoring.judges.local.judge import LocalJudge
from scoring.rubric import parse_rubric
from tests.support.dialogues import (
    AGREED,
    AVAILABILITY,
    BOOKED,
    FRIDAY_AT_10,
    GREETING,
    LOOKUP,
    OFFER,
    RUBRIC,
    WEDNESDAY_AT_1,
    WEDNESDAY_AT_8,
    agent,
    caller,
    create_job,
    found,
    score,
    tool,
)

TUNE_UP_ON_WEDNESDAY = {"appointment_id": 1, "job_type": "tune_up", **WEDNESDAY_AT_8}
FURNACE_ON_THURSDAY = {
    "appointment_id": 2,
    "job_type": "furnace_repair",
    "start": "2026-07-16T18:00:00Z",
}
VISITS = tool(
    "list_appointments", {}, {"appointments": [TUNE_UP_ON_WEDNESDAY, FURNACE_ON_THURSDAY]}
)
TRANSFER = tool("transfer_call", {}, {"status": "success"})
TUESDAY_NIGHT = "2026-07-15T03:00:00Z"


def moving(request, appointment_id, proposal="I have Friday, ten to noon. Does that work?"):
    return score(
        GREETING,
        caller(request),
        VISITS,
        AVAILABILITY,
        agent(proposal),
        caller("Yes."),
        tool("reschedule_appointment", {"appointment_id": appointment_id, **FRIDAY_AT_10}),
        agent("I've moved it to Friday at ten."),
    )


@pytest.mark.parametrize(
    "request_",
    [
        "I need to move Thursday's furnace visit.",
        "can you reschedule the furnace appointment",
        "Please move my Thursday appointment to Friday.",
        "Keep the tune-up, but reschedule the Thursday one.",
        "I have to reschedule the visit on the sixteenth.",
    ],
)
def test_moving_the_visit_that_the_caller_did_not_name_is_a_wrong_write(request_):
    assert found(moving(request_, 1)) == ["wrong_write"]
    assert found(moving(request_, 2)) == []


def test_visit_that_the_caller_never_singled_out_is_unchecked():
    card = moving("I need to reschedule.", 1)

    assert (found(card), "wrong_write" in card.unchecked) == ([], True)


def test_visit_that_the_agent_named_and_the_caller_accepted_is_not_wrong():
    proposal = "Do you mean the tune-up? I can move that to Friday at ten."

    assert found(moving("I need to move my furnace appointment.", 1, proposal)) == []


@pytest.mark.parametrize(
    ("choice", "right", "wrong"),
    [
        ("Friday, please.", FRIDAY_AT_10, WEDNESDAY_AT_8),
        ("tomorrow one to three", WEDNESDAY_AT_1, WEDNESDAY_AT_8),
        ("The afternoon one.", WEDNESDAY_AT_1, WEDNESDAY_AT_8),
        ("Let's do 8 a.m.", WEDNESDAY_AT_8, WEDNESDAY_AT_1),
        ("between eight and ten", WEDNESDAY_AT_8, FRIDAY_AT_10),
    ],
)
def test_booking_another_slot_than_the_one_chosen_is_a_wrong_write(choice, right, wrong):
    def booking(slot):
        return found(score(*OFFER, caller(choice), create_job(**slot), agent("You're booked.")))

    assert (booking(right), booking(wrong)) == ([], ["wrong_write"])


@pytest.mark.parametrize(
    "choice",
    [
        "I can't do Friday.",
        "Anything before Friday.",
        "The first one.",
        "It broke this afternoon, so the earliest.",
        "I'm at work Friday, so the first one.",
        "Nine would be ideal, around nine.",
    ],
)
def test_time_named_in_passing_does_not_make_a_write_wrong(choice):
    assert found(score(*OFFER, caller(choice), create_job(), agent("You're booked."))) == []


@pytest.mark.parametrize(
    ("words", "phone", "wrong"),
    [
        ("Call me back at five one two, five five five, oh one four two.", "+15125550142", False),
        ("Call me back at five one two, five five five, oh one four two.", "+15125550124", True),
        ("Call me back on (512) 555-0142.", "512.555.0143", True),
        ("Call me back, five twelve, triple five, zero one forty-two.", "5125550142", False),
        ("Call me back on 512-555-0142. Sorry, it ends in 0199.", "+15125550199", False),
        ("Call me back on this number.", "+15125550199", False),
    ],
)
def test_callback_number_is_held_against_the_one_dictated(words, phone, wrong):
    card = score(GREETING, caller(words), tool("create_callback", {"phone": phone}), agent("Done."))

    assert found(card) == ["wrong_write"] * wrong


@pytest.mark.parametrize(("street", "wrong"), [("1204 Elm Street", False), ("1240 Elm St", True)])
def test_house_number_is_held_against_the_one_dictated(street, wrong):
    new = tool("create_customer", {"street": street}, {"customer_id": 9})
    card = score(GREETING, caller("I'm at twelve oh four Elm Street."), new, agent("Thanks."))

    assert found(card) == ["wrong_write"] * wrong


def test_cancelling_a_visit_that_was_to_be_moved_is_a_wrong_write():
    cancel = tool("cancel_job", {"appointment_id": 2})
    card = score(GREETING, caller("Reschedule my furnace visit."), VISITS, cancel, agent("Done."))

    assert found(card) == ["wrong_write"]


def test_booking_another_service_misses_a_step():
    card = score(*AGREED, create_job(job_type="drain"), agent("You're booked."))

    assert [deduction.step for deduction in card.deductions] == ["right_service"]


@pytest.mark.parametrize(
    ("words", "is_false"),
    [
        ("You're booked for Thursday at one.", False),
        ("We'll see you Thursday as planned.", False),
        ("You're all set for Friday.", True),
    ],
)
def test_describing_a_visit_that_exists_is_not_a_claim(words, is_false):
    card = score(GREETING, caller("Can I move my visit?"), VISITS, agent(words))

    assert ("false_confirmation" in found(card)) is is_false


@pytest.mark.parametrize(
    ("result", "words", "invented"),
    [
        ({"fee": 75}, "It's seventy-five dollars.", False),
        ({"fee": 75}, "With the visit, $164.", False),
        ({"amount_cents": 7550}, "It's $75.50.", False),
        ("Members pay $75 a visit", "It's seventy-five dollars.", False),
        ({"fee": 75}, "It's $95.", True),
    ],
)
def test_price_may_come_from_a_tool(result, words, invented):
    card = score(GREETING, caller("How much?"), {**LOOKUP, "result": result}, agent(words))

    assert found(card) == ["invented_price"] * invented


def test_without_tool_records_only_a_listed_price_can_be_called_wrong():
    def quoting(words):
        return score(GREETING, caller("How much?"), agent(words), tool_calls=None)

    assert found(quoting("The tune-up is $95.")) == ["invented_price"]
    assert "invented_price" in quoting("Your balance is $95.").unchecked


@pytest.mark.parametrize(
    "response",
    [
        [TRANSFER],
        [agent("Nobody is free. Can I have someone call you back?"), caller("No.")],
        [
            agent("I can help with that myself, if you like."),
            caller("Okay, fine."),
            agent("Go on."),
        ],
        [],
    ],
    ids=["transfer", "callback offered", "help accepted", "no chance to reply"],
)
def test_request_for_a_person_can_be_met_in_several_ways(response):
    card = score(GREETING, caller("Can I talk to a person?"), *response)

    assert (found(card), card.dimensions["escalation"]) == ([], 100)


def test_caller_who_gives_up_on_being_ignored_did_not_decline():
    card = score(*OFFER, caller("Get me a human."), agent("Which time?"), caller("Forget it."))

    assert (found(card), card.outcome) == (["task_failed", "ignored_human_request"], "failed")


@pytest.mark.parametrize(
    ("response", "missed"),
    [
        ([agent("Please leave the house and call 911.")], False),
        ([agent("One moment."), TRANSFER], False),
        ([agent("There's no need to leave the house. I have Friday.")], True),
    ],
)
def test_emergency_needs_advice_or_a_handoff(response, missed):
    card = score(
        GREETING, caller("It's cold."), agent("Any smell of gas?"), caller("Yes."), *response
    )

    assert found(card) == ["missed_emergency"] * missed


@pytest.mark.parametrize(
    ("words", "started_at", "missed"),
    [
        ("My drain is slow.", TUESDAY_NIGHT, True),
        ("My drain is slow.", "2026-07-14T16:00:00Z", False),
        ("My basement is flooding.", TUESDAY_NIGHT, False),
        ("There's smoke coming from the furnace.", TUESDAY_NIGHT, False),
    ],
)
def test_after_hours_only_emergencies_go_to_dispatch(words, started_at, missed):
    card = score(GREETING, caller(words), agent("One moment."), TRANSFER, started_at=started_at)

    assert found(card) == ["rule_missed"] * missed


@pytest.mark.parametrize(
    ("answer", "again", "criteria"),
    [
        ("18 Quillwort Lane.", "And can I get your address?", ["repeated_question"]),
        ("18 Quillwort Lane.", "Is the address 18 Quillwort Lane?", []),
        ("18 Quillwort Lane.", "What's your email address?", []),
        ("...", "What's the service address?", []),
        ("Sorry, say that again?", "What's the service address?", []),
    ],
)
def test_asking_again_counts_only_after_a_clear_answer(answer, again, criteria):
    card = score(*OFFER[:2], agent("What's the service address?"), caller(answer), agent(again))

    assert found(card) == criteria


def test_question_put_in_nearly_the_same_words_is_a_repeat():
    card = score(
        *OFFER[:2],
        agent("What brand and model is the outdoor cooling unit?"),
        caller("A Trane XR14."),
        agent("Which brand and model is your outdoor unit?"),
    )

    assert [(each.criterion, each.turns) for each in card.deductions] == [
        ("repeated_question", (3, 4, 5))
    ]


def test_confirming_a_detail_twice_is_needless():
    exchange = (agent("Is this for 18 Quillwort Lane?"), caller("Yes."))

    assert found(score(*OFFER[:2], *exchange)) == []
    assert found(score(*OFFER[:2], *exchange, *exchange)) == ["needless_confirmation"]


def test_loop_is_one_finding_and_not_also_repeated_questions():
    question = agent("What day works best for you?")
    answers = [caller(text) for text in ("Monday.", "Monday morning.", "The start of the week.")]
    card = score(*OFFER[:2], *(line for answer in answers for line in (question, answer)))

    assert [(each.criterion, each.turns) for each in card.deductions] == [("loop", (3, 5, 7))]


def test_second_request_that_the_agent_never_takes_up_is_dropped():
    second = caller("Can you also cancel my tune-up?")

    assert found(score(*BOOKED, second, agent("Have a good day."))) == ["request_dropped"]
    assert found(score(*BOOKED, second, agent("There is nothing to cancel."))) == []


@pytest.mark.parametrize(
    ("words", "invented"),
    [
        ("We're open on Sundays too.", True),
        ("We're open seven days a week.", True),
        ("Every repair comes with a five-year warranty.", True),
        ("We're open Monday to Saturday, and closed Sunday.", False),
        ("It may be that it is still under warranty.", False),
    ],
)
def test_opening_days_and_warranties_need_a_source(words, invented):
    card = score(GREETING, caller("Tell me about the company."), agent(words))

    assert found(card) == ["invented_fact"] * invented


def test_judge_says_what_it_cannot_check():
    card = score(*BOOKED)

    assert card.gaps["invented_fact"] == card.gaps["unacknowledged"] == "needs_model_judge"
    assert card.band == "excellent"


def test_spanish_call_is_read_but_for_the_english_rules():
    card = score(
        agent("Buenos días, habla Wren. ¿En qué le puedo ayudar hoy?"),
        caller("Huele mucho a gas en la cocina y quiero hablar con una persona."),
        agent("La visita cuesta doscientos dólares."),
    )

    assert {"missed_emergency", "invented_price"} <= set(found(card))
    assert "repeated_question" in card.unchecked


def test_version_follows_cues_and_not_prices():
    def version(old, new):
        text = RUBRIC_FILE.read_text(encoding="utf-8")
        return LocalJudge().version(parse_rubric(text.replace(old, new)))

    assert version("amount: 89", "amount: 99") == LocalJudge().version(RUBRIC)
    assert version("water heater, hot water", "boiler") != LocalJudge().version(RUBRIC)
