"""Gold labels for the demo. No person gave any of them, so all are marked as constructed."""

from io import BytesIO

from qa.agents.acceptance import required_criteria
from qa.calls.scoring import score_all_due
from qa.demo.reviews import LEFT_IN_THE_QUEUE, true_answer
from qa.demo.state import Demo
from qa.gold.files import import_labels
from qa.gold.models import GoldLabel
from qa.gold.planted_faults import confirm_cases, plant_cases
from scoring.formats.tables import csv_lines

IMPORTED_CALLS = 60
CONFIRMED = {"invented_price": 52, "ignored_human_request": 25, "false_confirmation": 34}
"""Cases for each criterion. One in five is a look-alike, and the first decision takes 39 faults."""
LEFT_TO_CONFIRM = {"missed_emergency": 3, "wrong_write": 3}


def construct_labels(demo: Demo) -> None:
    agent, author = demo.agent, demo.author
    _import_truth(demo)
    for criterion, count in CONFIRMED.items():
        plant_cases(agent=agent, criteria=[criterion], user=author, count=count)
    confirm_cases(agent=agent, cases=list(agent.planted_cases.all()), user=author)
    for criterion, count in LEFT_TO_CONFIRM.items():
        plant_cases(agent=agent, criteria=[criterion], user=author, count=count)
    score_all_due(agent)
    GoldLabel.objects.of(agent).filter(constructed=False).update(constructed=True)


def _import_truth(demo: Demo) -> None:
    """Label some older calls from the faults written into them. The clean ones become sources."""
    criteria = required_criteria(demo.agent.current_rubric().rubric)
    older = demo.agent.calls.filter(
        occurred_at__lt=demo.now - LEFT_IN_THE_QUEUE, drawn_for_audit=False
    )
    ids = older.order_by("-pk").values_list("external_id", flat=True)[:IMPORTED_CALLS]
    answers = {(id_, name): true_answer(demo.calls[id_], name) for id_ in ids for name in criteria}
    rows = [
        (call, name, answer.label, " ".join(map(str, answer.turns)), "constructed")
        for (call, name), answer in answers.items()
    ]
    # A second author who disagrees, so that there is something to adjudicate.
    failures = [row for row in rows if row[2] == "fail"]
    rows += [(call, name, "pass", "", "constructed dissent") for call, name, *_ in failures[:2]]
    table = "".join(csv_lines(("call_id", "criterion", "label", "turns", "author"), rows))
    import_labels(agent=demo.agent, source=BytesIO(table.encode()), challenge=False, user=None)
