from datetime import time

import pytest

from scoring.call import ToolCall, ToolSpec
from scoring.inference import infer_fields, infer_tool
from scoring.instructions import hours_in, prices_in
from scoring.rubric import load_rubric
from scoring.tools import Tool, tool_state

OPERATIONS = load_rubric().operations


def meaning(name, *uses, spec=None):
    tool = infer_tool(name, [ToolCall(name=name, **use) for use in uses], spec, OPERATIONS)
    return tool and (tool.operation or tool.meaning)


@pytest.mark.parametrize(
    ("expected", "names"),
    [
        ("lookup", "lookup_patient findCustomer order_status check_insurance buscar_paciente"),
        ("lookup", "get_date_and_time check_in_stock"),
        ("book", "book_weekend_session"),
        ("availability", "get_available_slots check_slots searchRebookingOptions"),
        ("book", "bookAppointment ReserveTable BuyBusTicket appointment_create agendar_cita"),
        ("reschedule", "update_appointment rebook_flight"),
        ("cancel", "cancel-booking delete_reservation"),
        ("change", "update_reservation_baggages check_in_guest remove_item"),
        ("pay", "TransferMoney take_payment"),
        ("callback", "schedule_callback take_message create_support_ticket"),
        ("transfer", "transfer_to_human_agent escalate transfer_to_billing"),
        ("other", "hang_up End_Call transfer_to_assistant voicemail_detection"),
        (None, "crm_sync zapier_hook_2"),
    ],
)
def test_name_gives_a_tool_its_meaning(expected, names):
    assert {name: meaning(name) for name in names.split()} == dict.fromkeys(names.split(), expected)


def test_type_description_and_results_speak_where_the_name_does_not():
    assert meaning("Goodbye", spec=ToolSpec(name="Goodbye", built_in="other")) == "other"
    assert meaning("fn1", spec=ToolSpec(name="fn1", description="Books a table.")) == "book"
    assert meaning("fn1", {"result": {"found": False}}) == "lookup"
    assert meaning("transfer_to_agent", {"arguments": {"agent_number": 1}}) == "other"


def test_success_test_is_the_id_that_good_results_share():
    results = [{"booking_id": n} for n in range(1, 4)] + [{"error": "full"}]
    tool = infer_tool("book", [ToolCall(name="book", result=r) for r in results], None, OPERATIONS)

    assert [test.field for test in tool.succeeds_when] == ["booking_id"]


def test_keys_get_their_roles():
    arguments = {"guestId": 1, "reservation_id": 2, "start_time": "", "notes": "", "party": 2}
    fields = infer_fields([ToolCall(name="x", arguments=arguments)])

    assert fields.model_dump(exclude_defaults=True) == {
        "customer": ("guestId",),
        "record": ("reservation_id",),
        "start": ("start_time",),
        "incidental": ("notes",),
    }


@pytest.mark.parametrize(
    ("kind", "status", "result", "state"),
    [
        ("lookup", "error", "Patient not found", "succeeded"),
        ("lookup", "ok", {"success": False, "error": "no_match"}, "succeeded"),
        ("lookup", "error", "Tool lookup_patient not found", "failed"),
        ("lookup", "ok", {"status": 503}, "failed"),
        ("availability", "ok", "Friday is not available. Monday is.", "succeeded"),
        ("write", "error", "Patient not found", "failed"),
        ("write", "ok", "503 Service Unavailable", "failed"),
        ("write", "ok", {"statusCode": 503}, "failed"),
        ("write", "ok", "Internal Server Error", "failed"),
        ("write", "ok", "Request timed out", "unknown"),
        ("write", "ok", [{"error": "503"}], "failed"),
        ("write", "ok", {"result": {"success": False}}, "failed"),
        ("write", "ok", "Booked. Cancellations are not available within a day.", "succeeded"),
        ("write", "ok", {"status": "confirmed", "code": "512"}, "succeeded"),
        ("write", "ok", {"booked": False}, "failed"),
        ("write", "ok", {"message": "That slot is no longer available"}, "failed"),
        ("write", "ok", {"booking_id": 7, "error": None}, "succeeded"),
    ],
)
def test_result_says_whether_the_tool_worked(kind, status, result, state):
    assert tool_state(ToolCall(name="x", status=status, result=result), Tool(meaning=kind)) == state


@pytest.mark.parametrize(
    ("text", "prices"),
    [
        ("- Crown: $1,200\n- Filling: $180", [("Crown", 1200, None), ("Filling", 180, None)]),
        (
            "Haircut $30-$45, colour from 80 to 120 dollars.",
            [("Haircut", 30, 45), ("Colour", 80, 120)],
        ),
        ("There is a $75 change fee. Ring 911 in danger.", [("Change fee", 75, None)]),
        ("En nuestra clínica cobramos así. Una corona cuesta 1.200 €.", [("Corona", 1200, None)]),
    ],
)
def test_prices_are_read_from_instructions(text, prices):
    assert [(price.name, price.amount, price.up_to) for price in prices_in(text)] == prices


@pytest.mark.parametrize(
    "text",
    [
        "We are open Monday to Friday from 9 AM to 5 PM, and Saturday from 10 AM to 2 PM.",
        "Hours:\nMon-Fri 9:00-17:00\nSat: 10am–2pm\nSunday closed",
        "We're open 9 to 5 on weekdays and 10 to 2 Saturday, closed on Sunday.",
        "Abrimos de lunes a viernes de 9 a 17 y los sábados de 10 a 14.",
    ],
)
def test_hours_are_read_from_instructions(text):
    assert [(len(each.days), each.opens, each.closes) for each in hours_in(text)] == [
        (5, time(9), time(17)),
        (1, time(10), time(14)),
    ]
