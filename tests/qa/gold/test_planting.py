import pytest
from django.core.exceptions import PermissionDenied

from qa.agents.judges import current_judge
from qa.agents.services import save_rubric
from qa.calls.models import Call
from qa.calls.rows import load_call
from qa.gold import planted_faults
from qa.gold.labels import retract_label
from qa.gold.measurement import measure
from qa.gold.misses import confirmed_misses
from qa.gold.models import GoldLabel, PlantedCase
from qa.gold.runs import start_run
from scoring.errors import InputError
from tests.support.calls import LINES, booking, false_booking, store
from tests.support.gold import CLAIM, challenge, clean_calls, measured, reword_price
from tests.support.reviews import audit, review


@pytest.fixture
def cases(agent, reviewer):
    clean_calls(agent, 3, split="development")
    planted_faults.plant_cases(agent=agent, criteria=[CLAIM], user=reviewer)
    return list(agent.planted_cases.all())


def test_only_a_call_that_a_person_found_clean_is_a_source(agent, reviewer):
    store(booking("unseen"))
    store(booking("awaits-audit"), audit=True)
    audit(store(booking("audited"), audit=True), reviewer)
    audit(store(booking("doubted"), audit=True), reviewer, invented_price="unsure")
    review(store(booking("reviewed")), reviewer)
    review(store(false_booking("capped")), reviewer)
    assert sorted(map(str, planted_faults.clean_calls(agent))) == ["audited", "reviewed"]


def test_a_call_that_could_not_be_scored_is_no_source(agent, reviewer):
    lines = (LINES[0], "Sorry, I have the wrong number.", "No problem. Goodbye.")
    stray = store(booking(lines=lines, tool_calls=[]), audit=True)
    audit(stray, reviewer)

    assert stray.status == "not_scorable"
    assert not planted_faults.clean_calls(agent).exists()


def test_a_source_without_labels_does_not_wait_for_a_run_that_would_skip_it(agent, admin):
    review(store(booking()), admin)
    planted_faults.plant_cases(agent=agent, criteria=[CLAIM], user=admin)
    planted_faults.confirm_cases(agent=agent, cases=list(agent.planted_cases.all()), user=admin)
    reword_price(agent)
    judge = current_judge(agent)
    assert (agent.gold_calls.count(), measure(judge).not_judged) == (2, 1)

    start_run(judge=judge, user=admin)

    assert measure(judge).not_judged == 0


def test_a_cap_found_in_a_planted_call_is_no_miss_in_production(agent, reviewer, cases):
    planted_faults.confirm_cases(agent=agent, cases=cases[:1], user=reviewer)
    added = [{"criterion": "invented_price", "turns": [3], "reason": "Not listed"}]

    for kind in ("challenge", "live"):
        review(Call.objects.filter(kind=kind).first(), reviewer, added=added)

    assert [miss.call.kind for miss in confirmed_misses(agent=agent)] == ["live"]


def test_a_source_gives_one_case_for_each_criterion(agent, reviewer, cases):
    assert sorted(case.is_fault for case in cases) == [False, True, True]
    with pytest.raises(InputError, match="No unused clean call"):
        planted_faults.plant_cases(agent=agent, criteria=[CLAIM], user=reviewer)
    made = planted_faults.plant_cases(
        agent=agent, criteria=[CLAIM, "invented_price"], user=reviewer
    )
    assert made == {"invented_price": 3}


def test_a_case_counts_only_once_confirmed_and_never_in_production(agent, reviewer, cases):
    assert not measured(agent).bodies["challenge"].pairs
    planted_faults.confirm_cases(agent=agent, cases=cases[:2], user=reviewer)
    planted_faults.discard_case(case=cases[2], user=reviewer)
    body = measured(agent).bodies["challenge"]
    assert sorted(pair.cell for pair in body.pairs.values()) == ["tn", "tp"]
    assert (body.constructed, Call.objects.live().count()) == (2, 3)
    planted = Call.objects.filter(kind="challenge")
    assert {(call.gold.split, call.severity, call.audits_due) for call in planted} == {
        ("development", None, 0)
    }


def test_a_decision_is_made_once_and_undone_by_its_author(agent, admin, reviewer, viewer, cases):
    def confirm(user):
        planted_faults.confirm_cases(agent=agent, cases=cases[:1], user=user)

    with pytest.raises(PermissionDenied):
        confirm(viewer)
    confirm(reviewer)
    with pytest.raises(InputError, match="just decided"):
        confirm(admin)
    with pytest.raises(InputError, match="Someone else"):
        planted_faults.reopen_case(case=cases[0], user=admin)
    planted_faults.reopen_case(case=cases[0], user=reviewer)
    assert not measured(agent).bodies["challenge"].pairs
    confirm(admin)
    assert GoldLabel.objects.standing().get(evidence="challenge").author == admin


def test_a_retracted_case_is_no_longer_counted_as_confirmed(agent, admin, cases):
    planted_faults.confirm_cases(agent=agent, cases=cases, user=admin)
    fault = GoldLabel.objects.filter(evidence="challenge", label="fail").first()
    retract_label(label=fault, user=admin, reason="Not a fault")
    counts = {key: count for _, key, count in planted_faults.case_counts(agent)}
    assert counts == {"faults": 1, "look_alikes": 1, "discarded": 1}


def test_erasing_a_source_erases_its_copies(agent, reviewer, cases):
    planted_faults.confirm_cases(agent=agent, cases=cases[:1], user=reviewer)
    Call.objects.live().delete()
    assert (Call.objects.count(), PlantedCase.objects.count()) == (0, 0)


def test_a_criterion_of_ones_own_is_planted_from_its_examples_and_from_typed_lines(agent, admin):
    own = (
        "criteria:\n  guarantee: {title: Guarantee, dimension: accuracy, decided_by: judge, "
        "points: 60, cap: 50, wording: Promised a repair., examples: [I guarantee a repair.]}\n"
    )
    save_rubric(agent=agent, text=f"name: own\nextends: general\n{own}", user=None)
    clean_calls(agent, 5)
    assert measured(agent, "guarantee").failures_wanted == 39

    made = planted_faults.plant_cases(agent=agent, criteria=["guarantee"], user=admin)
    typed = {"faults": ["It will be mended, I swear."], "look_alikes": [], "speaker": "agent"}
    assert planted_faults.plant_lines(agent=agent, criterion="guarantee", user=admin, **typed) == 1
    planted_faults.confirm_cases(agent=agent, cases=list(agent.planted_cases.all()), user=admin)

    # The local judge was given the example, so finding it shows nothing.
    body = measured(agent, "guarantee").bodies["challenge"]
    assert (made["guarantee"], body.held_out, len(body.pairs)) == (3, 3, 1)
    assert "I swear" in str(load_call(Call.objects.get(pk=next(iter(body.pairs)))).turns)
    with pytest.raises(InputError, match="No unused"):
        planted_faults.plant_cases(agent=agent, criteria=["guarantee"], user=admin)


def test_the_failures_still_wanted_allow_for_the_misses_so_far(agent):
    challenge(agent, tp=2, tn=1)
    assert measured(agent).failures_wanted == 37
    challenge(agent, fn=1)
    assert measured(agent).failures_wanted == 77
