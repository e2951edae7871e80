import random

import pytest

from calibration.acceptance import Limits, Look, assess, assess_once
from calibration.confusion import Pair
from calibration.explanation import explain, failures_needed
from tests.support.confusion import confusion_of

CAUGHT, MISSED = [Pair("fail", "fail")], [Pair("fail", "pass")]
ALARM, CLEAN = [Pair("pass", "fail")], [Pair("pass", "pass")]


@pytest.mark.parametrize(
    ("failures", "upper", "status"),
    [(28, 0.101466, "not_enough_evidence"), (29, 0.098145, "accepted")],
)
def test_one_look_needs_29_failures_with_no_miss(failures, upper, status):
    result = assess_once(confusion_of(tp=failures, tn=10))
    assert (result.false_pass.high, result.status) == (pytest.approx(upper, abs=1e-6), status)


def test_failures_needed_for_one_look_and_for_three():
    assert [failures_needed(k, limit=0.1, alpha=0.05) for k in range(4)] == [29, 46, 61, 76]
    assert [failures_needed(0, limit=limit, alpha=0.05 / 3) for limit in (0.1, 0.05)] == [39, 80]


@pytest.mark.parametrize(
    ("counts", "status", "words"),
    [
        ({}, "not_enough_evidence", "No confirmed failure"),
        ({"tn": 50, "fp": 1}, "not_enough_evidence", "No confirmed failure"),
        ({"tp": 50}, "not_enough_evidence", "Label some passing calls"),
        ({"tp": 50, "fp": 50}, "not_enough_evidence", "fails every call"),
        ({"tp": 30, "fn": 1, "tn": 9}, "not_enough_evidence", "It takes 46 failures"),
        ({"tp": 30, "fn": 20, "tn": 9}, "rejected", "missed 20 of 50 failures"),
        ({"tp": 50, "fp": 51, "tn": 9}, "rejected", "precision of 49.5%"),
        ({"tp": 50, "fp": 50, "tn": 9}, "accepted", "within the 10% limit"),
    ],
)
def test_one_look_says_what_it_found(counts, status, words):
    result = assess_once(confusion_of(**counts))
    assert result.status == status
    assert words in explain(result)


def test_the_sentence_says_what_is_missing():
    assert explain(assess(CAUGHT * 27 + CLEAN)) == (
        "27 of the 39 confirmed failures needed for the first decision, no miss so far."
    )
    assert "can be accepted is at 80" in explain(assess(CAUGHT * 27 + MISSED))
    assert "No planned decision is large enough" in explain(assess([], Limits(false_pass=0.01)))
    assert "gave no verdict on 1 labelled call" in explain(assess([Pair("fail", "abstained")]))


def test_a_judge_is_accepted_at_the_first_look_and_not_before():
    assert assess(CLEAN + CAUGHT * 38).status == "not_enough_evidence"
    assert assess(CAUGHT * 39 + CLEAN).status == "accepted"


def test_between_looks_a_good_bound_does_not_accept():
    between = assess(CLEAN + MISSED + CAUGHT * 78)
    assert between.false_pass.high < 0.1
    assert between.status == "not_enough_evidence"
    assert assess(CLEAN + MISSED + CAUGHT * 79, looks=between.looks).status == "accepted"


def test_misses_between_looks_suspend_an_accepted_judge():
    pairs = CLEAN + CAUGHT * 39
    assert assess(pairs + MISSED).status == "accepted"
    assert assess(pairs + MISSED * 12).cause == "too_many_misses"


def test_false_alarms_reject_between_looks_only_once_they_are_beyond_chance():
    assert assess(CAUGHT + ALARM * 2).status == "not_enough_evidence"
    assert assess(CAUGHT + ALARM * 20).cause == "low_precision"


def test_a_stored_look_is_not_taken_again_when_labels_change():
    stored = [
        Look.model_validate_json(assess(CLEAN + MISSED + CAUGHT * 38).looks[0].model_dump_json())
    ]
    assert assess(CLEAN + CAUGHT * 39 + MISSED, looks=stored).status == "not_enough_evidence"


def test_a_looser_limit_waits_for_the_next_look():
    pairs, looser = CLEAN + MISSED + CAUGHT * 38, Limits(false_pass=0.2)
    assert assess(pairs, looser).status == "accepted"
    assert assess(pairs, looser, looks=assess(pairs).looks).status == "not_enough_evidence"


def test_a_tighter_limit_applies_at_once():
    pairs = CLEAN + CAUGHT * 39
    result = assess(pairs, Limits(false_pass=0.05), looks=assess(pairs).looks)
    assert (result.status, result.remaining_looks) == ("not_enough_evidence", (80, 160))


def test_after_the_last_look_neither_more_labels_nor_a_new_plan_can_accept():
    pairs = CLEAN + (MISSED + CAUGHT * 9) * 16
    later = assess(pairs + CAUGHT * 900, Limits(looks=(500, 1000)), looks=assess(pairs).looks)
    assert (later.status, later.cause) == ("not_enough_evidence", "looks_used_up")
    assert "waive" in explain(later)


def test_an_unsettled_label_holds_a_look_back_without_using_it_up():
    waiting = assess([*CLEAN, Pair("unsettled", "pass"), *CAUGHT * 39])
    assert (waiting.cause, waiting.looks) == ("unsettled_labels", ())


def test_an_acceptance_lapses_when_its_labels_are_withdrawn():
    looks = assess(CLEAN + CAUGHT * 39).looks
    assert assess(CLEAN + CAUGHT * 20, looks=looks).cause == "labels_withdrawn"


def test_failures_alone_never_accept():
    assert assess(CAUGHT * 200).cause == "no_passes"


@pytest.mark.parametrize(("true_rate", "most"), [(0.2, 0), (0.1, 25)])
def test_a_judge_at_or_over_the_limit_is_seldom_accepted_in_500_audits(true_rate, most):
    draw, accepted = random.Random(3), 0
    for _ in range(500):
        pairs = CLEAN + draw.choices(MISSED + CAUGHT, (true_rate, 1 - true_rate), k=160)
        accepted += any(look.status == "accepted" for look in assess(pairs).looks)
    assert accepted <= most
