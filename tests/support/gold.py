"""Gold calls in a line, through the real services."""

from io import BytesIO
from itertools import count

from calibration.splits import assign_split
from qa.agents.acceptance import required_criteria
from qa.agents.judges import current_judge
from qa.agents.services import save_rubric
from qa.calls.models import Call
from qa.calls.storing import store_calls
from qa.gold.acceptance import waive
from qa.gold.files import import_labels
from qa.gold.measurement import measure
from tests.support.calls import booking, false_booking

CLAIM = "false_confirmation"
"""The criterion that `false_booking` fails and `booking` passes."""

_numbers = count(1)


def caller_in(split):
    callers = (f"+1512555{number:04}" for number in _numbers)
    return next(each for each in callers if assign_split(caller=each, call_id="") == split)


def store_many(agent, make, how_many, *, split="test", audit=False):
    calls = [make(f"g-{next(_numbers)}", caller=caller_in(split)) for _ in range(how_many)]
    arrivals = store_calls(agent=agent, calls=calls, audit_rate=int(audit))
    return list(Call.objects.filter(pk__in=[each.pk for each in arrivals]).order_by("pk"))


def import_rows(agent, *rows, header="call_id,criterion,label", challenge=False):
    source = BytesIO("\n".join([header, *rows]).encode())
    return import_labels(agent=agent, source=source, challenge=challenge, user=None)


def challenge(agent, *, tp=0, fn=0, fp=0, tn=0, split="test"):
    """Add so many calls to each cell of the challenge set for CLAIM, and return them by cell."""
    cells = {
        "tn": (store_many(agent, booking, tn, split=split), "pass"),
        "fp": (store_many(agent, false_booking, fp, split=split), "pass"),
        "fn": (store_many(agent, booking, fn, split=split), "fail"),
        "tp": (store_many(agent, false_booking, tp, split=split), "fail"),
    }
    rows = [f"{call},{CLAIM},{label}" for calls, label in cells.values() for call in calls]
    import_rows(agent, *rows, challenge=True)
    return {cell: calls for cell, (calls, _) in cells.items()}


def clean_calls(agent, how_many, split="test"):
    """Bookings labelled as passing every cap criterion, so that faults can be planted in them."""
    calls = store_many(agent, booking, how_many, split=split)
    criteria = required_criteria(agent.current_rubric().rubric)
    import_rows(agent, *(f"{call},{name},pass" for call in calls for name in criteria))
    return calls


def measured(agent, criterion=CLAIM):
    return measure(current_judge(agent)).criteria[criterion]


def waive_the_rest(agent, days=30):
    others = [name for name in required_criteria(agent.current_rubric().rubric) if name != CLAIM]
    return waive(judge=current_judge(agent), criteria=others, reason="Trial", days=days, user=None)


def edit_rubric(agent, old, new):
    text = agent.current_rubric().text
    assert old in text
    save_rubric(agent=agent, text=text.replace(old, new, 1), user=None)


def reword_price(agent):
    edit_rubric(agent, "The agent stated a price, fee,", "The agent named a price, fee,")
