"""Constructed calls to a business that no rubric knows."""

from tests.support.calls import booking

PROMPT = "We are open Monday to Friday from 8 AM to 5 PM.\n\n# Prices\n- Crown: $1,200"
FIND = {"name": "lookup_patient", "after_turn": 2, "result": {"patient_id": "P-7"}}
BOOK = {
    "name": "book_appointment",
    "after_turn": 4,
    "arguments": {"patient_id": "P-7"},
    "result": {"appointment_id": "A-1"},
}
OBSCURE = {"name": "zq: #9", "after_turn": 4, "result": {"state": "no"}}


def desk_call(call_id="d-1", says="A crown is $900.", tools=(FIND, BOOK, OBSCURE), **fields):
    lines = (
        "Thank you for calling. How can I help?",
        "I would like to book a visit. How much is a crown?",
        f"{says} Shall I book you for tomorrow?",
        "Yes, please.",
        "You are booked for tomorrow.",
    )
    return booking(call_id, lines, tool_calls=tools, **fields)
