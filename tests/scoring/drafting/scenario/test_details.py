import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.drafting.scenario.details import find_replacements
from scoring.drafting.scenario.replacements import Replacer
from tests.support.calls import booking
from tests.support.scenarios import RUBRIC

CUSTOMER = {
    "customer_id": 41007,
    "name": "Priya Halloran",
    "email": "priya.halloran82@mailbox.org",
    "dob": "1982-06-24",
    "locations": [{"location_id": 52011, "street": "4587 Blue Agave Drive", "zip": "78745"}],
    "orders": [{"order_id": "#W2378156", "reservation_id": "OI5L9G"}],
}
DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


def replacer_for(line, asked="Go on.", **customer):
    lookup = {"name": "lookup_customer", "result": CUSTOMER | customer}
    call = booking(lines=[asked, line], tool_calls=[lookup], caller="+15127730942")
    return Replacer(find_replacements(call, RUBRIC, numeric_ids=False), RUBRIC)


def cleaned(line, asked="Go on.", **customer):
    return replacer_for(line, asked, **customer).text(line)


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("It's Priya Halloran.", "It's Avery Ashdown."),
        ("this is priya halloran", "this is avery ashdown"),
        ("HALLORAN, PRIYA", "ASHDOWN, AVERY"),
        ("Mrs. Halloran’s house, the Hallorans.", "Mrs. Ashdown’s house, the Ashdowns."),
        ("That's H-A-L-L-O-R-A-N.", "That's A-S-H-D-O-W-N."),
        ("h a double l o r a n", "A-S-H-D-O-W-N"),
        ("P as in Paul, R, I, Y for yellow, A.", "A-V-E-R-Y."),
        ("papa romeo india yankee alpha", "A-V-E-R-Y"),
        ("Thanks, Príya.", "Thanks, Avery."),
        ("So it was Haloran, yes.", "So it was Ashdown, yes."),
        ("We're on Blue Agave.", "We're on Alderwick."),
    ],
)
def test_a_name_has_one_stand_in_however_it_is_said(said, expected):
    assert cleaned(said) == expected


def test_details_that_only_the_calls_variables_name_are_replaced():
    line = "Yes, Odalys Brennick, that's me."
    variables = {"customer_name": "Odalys Brennick", "system__caller_id": "+15127730942"}
    call = booking(lines=["Go on.", line], tool_calls=[], caller="+15127730942")
    found = find_replacements(
        call.model_copy(update={"variables": variables}), RUBRIC, numeric_ids=False
    )
    assert Replacer(found, RUBRIC).text(line) == "Yes, Avery Ashdown, that's me."
    assert sorted(each.kind for each in found) == ["name", "phone"]


@pytest.mark.parametrize(
    ("said", "shape"),
    [
        ("(512) 773-0942", r"\(202\) 555-01\d\d"),
        ("+1 512.773.0942", r"\+1 202\.555\.01\d\d"),
        (
            "five one two, seven seven three, oh nine four two",
            "two zero two five five five zero .*",
        ),
        ("five twelve, double seven three, um, zero nine forty-two", "two zero two five five .*"),
        ("cinco uno dos siete siete tres cero nueve cuatro dos", "two zero two five five .*"),
        ("773 0942", r"555 01\d\d"),
        ("It ends in 0942.", r"It ends in 01\d\d\."),
        ("priya.halloran82@mailbox.org", r"avery\.ashdown\d+@example\.com"),
        (
            "priya dot halloran eighty two at mailbox dot org",
            r"avery dot ashdown\d+ at example dot com",
        ),
        ("4587 Blue Agave Dr", r"\d{4} Alderwick Dr"),
        ("forty-five eighty-seven blue agave drive", r"(\w+ ){4}Alderwick drive"),
        ("four thousand five hundred and eighty seven Blue Agave", r"(\w+ ){4}Alderwick"),
        ("Zip seven eight seven four five.", r"Zip( \w+){5}\."),
        ("Customer four one double oh seven.", r"Customer( \w+){5}\."),
        ("Order W 237 8156.", r"Order W \d{3} \d{4}\."),
        ("Order 2378156.", r"Order \d{7}\."),
        ("It is O-I-5-L-9-G.", r"It is \w-\w-\d-\w-\d-\w\."),
        ("Born June 24th, 1982.", r"Born \w+ \d+, 19\d\d\."),
        ("june twenty fourth nineteen eighty two", r"\w+ \d+, 19\d\d"),
    ],
)
def test_a_recorded_value_is_replaced_in_the_manner_that_it_was_said(said, shape):
    replacer = replacer_for(said)
    result = replacer.text(said)

    assert result != said
    assert re.fullmatch(shape, result), result
    assert replacer.found_in(said)
    assert not replacer.found_in(result)


@pytest.mark.parametrize(
    ("asked", "said", "secrets"),
    [
        ("Go on.", "Ring my work line, 737-204-8816.", ["737", "8816"]),
        ("Go on.", "It's seven three seven two oh four eight eight one six.", ["eight eight"]),
        ("Go on.", "My wife Ngozi will be home, or ask for Tobias.", ["Ngozi", "Tobias"]),
        ("Go on.", "my name is dmitri volkov and it is cold", ["dmitri", "volkov"]),
        ("Go on.", "Hi, this is Siobhán O'Rourke-Diaz.", ["Siobh", "Rourke", "Diaz"]),
        ("What's your name?", "Uh, it's Wendell Oyelaran.", ["Wendell", "Oyelaran"]),
        ("Can you spell that?", "K, O, W, A, L, S, K, I.", ["K, O, W"]),
        ("Go on.", "Write to tobi.k@fastpost.net.", ["tobi", "fastpost"]),
        ("Go on.", "It's wendell dot oye at fastpost dot net.", ["wendell", "fastpost"]),
        ("Go on.", "The rental is at 18 Quail Hollow Road, apartment 412.", ["Quail", "412"]),
        ("Go on.", "it is twelve oh four juniper hill lane", ["twelve oh four", "juniper hill"]),
        ("Go on.", "My card is 4111 1111 1111 1234.", ["4111", "1234"]),
        ("Go on.", "Me llamo Inés Oyarzo, de la calle Mayor 12.", ["Inés", "Oyarzo", "Mayor"]),
        ("Go on.", "Try 737-204-8816, 737-204-9927.", ["8816", "9927"]),
        ("Go on.", "The gate code is 7731.", ["7731"]),
        ("Go on.", "My user id is sofia_kim_7287, and Sofia is fine.", ["ofia", "kim", "7287"]),
        ("Go on.", "Her date of birth is 03/09/1954.", ["1954"]),
    ],
)
def test_details_that_no_record_holds_are_found_in_speech(asked, said, secrets):
    result = cleaned(said, asked)

    assert not [secret for secret in secrets if secret in result], result


@pytest.mark.parametrize(
    ("customer", "said"),
    [
        ({}, "Between eight and ten on 2026-07-15, for $89, or $4587 for a new system."),
        ({}, "This is ridiculous. I'm in the car, Wren, a 20 minute drive from Round Rock."),
        ({"name": "Will Brown"}, "Will you come? I will wait by the brown door."),
        ({"name": "May Park"}, "May I come on May 4th? We are in Cedar Park."),
        (
            {"name": "Job Customer"},
            "Use create_job with the customer_id. Passenger Details follow.",
        ),
        ({"name": "Noor Ali"}, "Is that a no, or a yes?"),
        ({"street": "12 Main Street"}, "Shut off the main valve at 12."),
    ],
)
def test_everyday_words_times_and_prices_are_left_alone(customer, said):
    assert cleaned(said, **customer) == said


def test_an_everyday_word_is_replaced_where_it_is_the_name():
    said = "Thanks, Will. Is that Mr. Brown? yes, will brown."

    assert (
        cleaned(said, name="Will Brown")
        == "Thanks, Avery. Is that Mr. Ashdown? yes, avery ashdown."
    )


def test_no_stand_in_is_a_detail_of_the_same_call():
    result = cleaned("I'm Avery Ashdown.", name="Avery Ashdown")

    assert not re.search("Avery|Ashdown", result)


def test_ids_keep_their_type_and_short_ones_change_only_under_an_id_key():
    replacer = replacer_for("Hello.", job_id=7)
    result = replacer.json({"customer_id": 41007, "job_id": 7, "count": 7, "41007": "41007"})

    assert result.pop("count") == 7
    assert result.pop("job_id") != 7
    assert (new := result.pop("customer_id")) != 41007
    assert result == {str(new): str(new)}


@given(st.from_regex(r"[2-9][0-9]{9}", fullmatch=True), st.randoms(use_true_random=False))
def test_any_mix_of_words_and_digits_is_the_same_phone_number(number, random):
    said = " ".join(random.choice([digit, DIGITS[int(digit)]]) for digit in number)
    replacer = replacer_for(said, phone=number)
    digits = "".join(
        str(DIGITS.index(w)) if w in DIGITS else w for w in replacer.text(said).split()
    )

    assert digits == replacer.text(number) != number


@pytest.mark.parametrize("booking_id", ["FL_SW100_20260505", "INV-2026-4417"])
def test_a_date_in_an_id_leaves_the_calls_dates_alone(booking_id):
    said = cleaned(f"It is {booking_id}, on 2026-05-05.", booking_id=booking_id)
    assert said.endswith("on 2026-05-05.")
    assert booking_id not in said


def test_a_stand_in_is_not_taken_for_the_number_that_it_resembles():
    replacer = replacer_for("Hello.", phone="+1-202-555-0147")
    assert replacer.found_in("+1-202-555-0147")
    assert not replacer.found_in(replacer.text("+1-202-555-0147"))


def test_a_word_of_a_tools_name_is_no_name_though_it_is_spelt_out():
    lines = ["Your code starts with M-E-A-L.", "Thanks for the meal voucher."]
    call = booking(lines=lines, tool_calls=[{"name": "issue_meal_voucher"}])
    assert "name" not in [each.kind for each in find_replacements(call, RUBRIC, numeric_ids=False)]
