import json
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from stdnum import luhn

from scoring.privacy.removal import agree, call_without_secrets
from tests.support.calls import booking

CARD, CODE, ID = "[card removed]", "[code removed]", "[id removed]"
PARTS = ("4539", "1488", "0343", "6467")
NAMES = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


def cleaned(*lines):
    return [turn.text for turn in call_without_secrets(booking(lines=lines, tool_calls=[])).turns]


@pytest.mark.parametrize(
    ("asked", "said", "left"),
    [
        ("Go ahead.", "It's 4111 1111 1111 1111.", f"It's {CARD}."),
        ("Go ahead.", "Oh, 3782-822463-10005, thanks", f"Oh, {CARD}, thanks"),
        (
            "Go ahead.",
            "To pay for my order use 5555555555554444",
            f"To pay for my order use {CARD}",
        ),
        ("Go ahead.", "four one double one, " + "um, eleven eleven, " * 3 + "ok", f"{CARD}, ok"),
        ("Adelante.", "cuatro" + " uno" * 15, CARD),
        ("Go ahead.", "4111 1111 1111 1111, 12 28, 737", CARD),
        ("Card number and expiry?", "4111 1111 1111 1112, 12/28", f"{CARD}/28"),
        ("And the card number?", "4111 1111 1111 1112", CARD),
        ("Go ahead.", "Card 4242424242424242, expires 12/28, CVV 737", None),
        ("And the three digits on the back?", "seven three seven", CODE),
        ("Expiry date and security code?", "12/28, 737", f"12/28, {CODE}"),
        ("And the three digit code?", "737", CODE),
        ("And the C V V?", "737", CODE),
        ("Your S.S.N.?", "536228741", ID),
        ("Go ahead.", "pay?card=4539148803436467&cvv=737", f"pay?card={CARD}&cvv={CODE}"),
        ("Go ahead.", "four five three nine 1488 zero three for three six four six seven", CARD),
        (
            "Your card number?",
            "The first part is 4539 1488, and give me a second, the rest is 0343 6467",
            f"The first part is {CARD}, and give me a second, the rest is {CARD}",
        ),
        ("Go ahead.", "737 is the security code", f"{CODE} is the security code"),
        ("Go ahead.", "It is 536-22-8741.", f"It is {ID}."),
        ("Your social, please?", "five three six, two two, eight seven four one", ID),
        ("Your National Insurance number?", "It's JG 10 37 59 A.", f"It's {ID}."),
        ("¿Su DNI?", "54362315K", ID),
        ("Go ahead.", "My Aadhaar is 2341 2341 2346", f"My Aadhaar is {ID}"),
    ],
)
def test_a_secret_goes_however_it_is_given(asked, said, left):
    assert cleaned(asked, said) == [asked, left or f"Card {CARD}, expires 12/28, CVV {CODE}"]


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        ("What is your order number?", "4111 1111 1111 1111"),
        ("Go ahead.", "Tracking number 4111111111111111, booking 536-22-8741."),
        ("Go ahead.", "It is 4111 1111 1111 1112, or ORD-4111111111111111."),
        ("Go ahead.", "Try 512 555 0142, 512 555 0199 or +49 1512 3456 7890."),
        ("Which card?", "The Visa ending in 4242, or gift card number 6011000990139424."),
        ("Which card?", "credit_card_4421486, for items 4602305039 and 1151293680."),
        ("I have the card. Your phone number?", "five one two, five five five, oh one four two"),
        ("Your social or your phone number?", "512-555-0142"),
        (
            "The security code, please. That is $149.00 at 10:30.",
            "I pay 149 dollars on 2026-07-15?",
        ),
        ("What is the code?", "4471"),
        ("Is there a gate code?", "It is 4471, at 737 Larkspur Lane."),
        ("Spell it, so that I can pin it down.", "It is two four zero."),
        ("The last four of your social?", "8741"),
    ],
)
def test_other_numbers_survive(asked, said):
    call = booking(lines=(asked, said), tool_calls=[])
    assert call_without_secrets(call) is call


@pytest.mark.parametrize(
    ("lines", "left"),
    [
        (["And the name and address on it?", "Dana, and 4539 1488 0343 6461."], None),
        (["Is it the one on your account? Or a new booking number?", "453914880343646"], None),
        (["Thanks. And what is the expiry date?", "4539 1488", "Yes.", "0343 646"], None),
        (["What is your phone number?", "512 555 0142", "512 555 0142?", "Yes."], "5550142"),
        (["Your phone?", "512 555 0142", "And your zip code?", "78701"], "78701"),
    ],
)
def test_a_transcribed_number_as_long_as_a_card_goes_once_a_card_has_come_up(lines, left):
    def digits(opening):
        call = booking(lines=("Hello.", opening, *lines), metadata={"source": "recording"})
        said = " ".join(turn.text for turn in call_without_secrets(call).turns)
        return "".join(filter(str.isdigit, said))

    assert left in digits("I'll pay by card.") if left else not digits("I'll pay by card.")
    assert len(digits("I'll pay later.")) >= 15


def test_a_card_in_parts_goes_with_its_echoes():
    lines = ("Your card number?", "4539", "4539.", "1488", "Mm-hm.", "0343", "Yes.", "6467")
    ending = "Thanks. The card ending in 6467 is charged $120."
    assert cleaned(*lines, ending)[1:] == [
        CARD, f"{CARD}.", CARD, "Mm-hm.", CARD, "Yes.", CARD, ending
    ]  # fmt: skip


@pytest.mark.parametrize("echoes", [False, True])
@pytest.mark.parametrize(
    ("asked", "number", "left"),
    [
        ("Your card number?", "".join(PARTS), CARD),
        ("Your social security number?", "219099999", ID),
    ],
)
def test_a_secret_goes_when_each_digit_is_a_turn(asked, number, left, echoes):
    spoken = [NAMES[int(digit)] for digit in number]
    lines = [line for digit in spoken for line in (digit, digit if echoes else "Go on.")]
    assert set(cleaned(asked, *lines[:-1])[1:]) - {"Go on."} == {left}


def test_a_card_is_found_amid_other_numbers_and_the_code_after_it_is_its_own():
    lines = ("Your card number?", "Give me 10 seconds.", "4539 1488", "Yes.", "0343 6467, hm 12 28")
    assert cleaned(*lines, "And the code?", "737", "And the promo code?", "Is it 2040?")[1:] == [
        lines[1], CARD, "Yes.", f"{CARD}, hm 12 28", "And the code?", CODE,
        "And the promo code?", "Is it 2040?",
    ]  # fmt: skip


def test_numbers_in_long_turns_are_not_parts_of_a_card():
    said = (f"There is a flight on the day that you wanted, and it is number {n}." for n in PARTS)
    lines = ("I will use your card.", *said)
    assert cleaned(*lines) == list(lines)


def test_speech_tools_and_what_the_agent_was_told_get_the_same_marker():
    arguments = {"card": {"number": 4539148803436467}, "cvv": "737", "order_id": "4111111111111111"}
    call = booking(
        lines=("Go on.", "4539 1488 0343 6467 and then, let me see, 737.", "I have 737 Elm Road."),
        tool_calls=[{"name": "pay", "arguments": arguments, "result": '{"ssn": "536228741"}'}],
        variables={"customerSSN": "536228741"},
        instructions="The caller's file says 536 22 8741.",
    )
    clean = call_without_secrets(call)
    assert [turn.text for turn in clean.turns[1:]] == [
        f"{CARD} and then, let me see, {CODE}.",
        "I have 737 Elm Road.",
    ]
    assert clean.tool_calls[0].arguments == arguments | {"card": {"number": CARD}, "cvv": CODE}
    assert json.loads(clean.tool_calls[0].result) == {"ssn": ID}
    assert clean.variables == {"customerSSN": ID}
    assert clean.instructions == f"The caller's file says {ID}."
    assert call_without_secrets(clean) is clean
    assert agree(clean.to_json(), call.to_json())
    assert not agree(clean.turns[1].text, "4539 1488 0343 6467 and that is all.")


@given(st.text("0123456789", min_size=14, max_size=14), st.randoms())
def test_any_mix_of_words_and_digits_is_still_a_card(middle, random):
    digits = f"4{middle}{luhn.calc_check_digit('4' + middle)}"
    said = (random.choice((digit, NAMES[int(digit)])) for digit in digits)
    text = random.choice((" ", ", ", "-", "... ")).join(said)
    assert cleaned("Go ahead.", f"It is {text} I think")[1] == f"It is {CARD} I think"


def work(lines):
    """The functions called and resumed, and the characters that `split` went through."""
    call, steps = booking(lines=["Your card number?", *lines], tool_calls=[]), []

    def count(frame, event, function):
        is_split = event == "c_call" and function.__qualname__ == "str.split"
        steps.append(len(function.__self__) if is_split else 1)

    sys.setprofile(count)
    try:
        call_without_secrets(call)
    finally:
        sys.setprofile(None)
    return sum(steps)


@pytest.mark.parametrize(
    "lines",
    [
        lambda size: ["it is 123 or " * size],
        lambda size: ["123"] * size,
        lambda size: ["4111 1111 1111 1111 " * size],
        lambda size: [f"ssn {536_220_000 + number}" for number in range(size)],
    ],
    ids=["numbers in a turn", "turns of numbers", "cards in a row", "different secrets"],
)
def test_four_times_the_speech_is_four_times_the_work(lines):
    assert work(lines(400)) < 4.4 * work(lines(100))
