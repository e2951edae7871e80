import pytest

from scoring.call import Call
from scoring.judges.claude.masking import Mask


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
        ("4111 1111 1111 1111 or 4111111111111111", "[CARD_1] or [CARD_1]"),
        ("4111.1111.1111.1111 or 4111111111111111", "[CARD_1] or [CARD_1]"),
        ("5125550142x12, #5125550142, %2B15125550142", "[PHONE_1]x12, #[PHONE_1], %2B[PHONE_1]"),
        ("+44 20 7946 0958 or 020 7946 0958", "[PHONE_1] or [PHONE_1]"),
        ("512-555-0142 512-555-0199", "[PHONE_1] [PHONE_2]"),
    ],
)
def test_emails_cards_and_foreign_numbers_are_hidden(text, masked):
    assert Mask().text(text) == masked


def test_a_number_in_json_is_hidden_if_its_key_names_a_phone():
    arguments = {"caller": 5125550142, "tel": 5125550142.0, "job_id": 8802310000}
    call = Call(id="c-1", turns=[], tool_calls=[{"name": "look_up", "arguments": arguments}])
    (masked,) = Mask().call(call).tool_calls
    assert masked.arguments == {"caller": "[PHONE_1]", "tel": "[PHONE_1]", "job_id": 8802310000}


@pytest.mark.parametrize(
    "text",
    [
        "2026-07-15T13:00:00Z to 2026-07-15 15:00",
        "It is $1,249.00 for job 8802310 at 18 Quillwort Lane, 78701",
        "order #880231-12, at 800\u20131000 dollars",
        "eight to ten, or one to three on 07-15-2026",
    ],
)
def test_what_the_judge_needs_is_left_alone(text):
    assert Mask().text(text) == text
