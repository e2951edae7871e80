from datetime import UTC, datetime, timedelta

import pytest
from scipy.stats import binom, fisher_exact

from scoring.errors import InputError
from scoring.gate.verification import Change, ObservedCall, Window, verify, verify_counts

RELEASE = datetime(2026, 7, 1, tzinfo=UTC)
BEFORE = Window(failures=60, calls=200, other_failures=10, started_at=RELEASE - timedelta(days=30))


def hour(number):
    return RELEASE + timedelta(hours=number)


def calls(pattern):
    """x is the target failure, o another failure, n a night call, and a dot a clean call."""
    return [
        ObservedCall(hour(n), mark == "x", mark == "o", ["night"] if mark == "n" else [])
        for n, mark in enumerate(pattern, 1)
    ]


@pytest.mark.parametrize(
    ("after", "verdict", "test", "p"),
    [
        ("0/15", "verified", "p_fell", 0.006048),
        ("1/15", "too_few", "p_fell", 0.041165),
        ("2/30", "verified", "p_fell", 0.003672),
        ("9/30", "too_few", "p_above_half", 0.050009),
        ("36/120", "not_fixed", "p_above_half", 0.001045),
    ],
)
def test_typed_counts(after, verdict, test, p):
    result = verify_counts(BEFORE, Window.parse(after))
    assert (result.verdict, getattr(result.looks[0], test)) == (verdict, pytest.approx(p, abs=1e-6))


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        ("60/200", "0/14", "next decision is at 15"),
        ("60/200", "0/0", "no call since"),
        ("14/14", "0/200", "too little to compare"),
        ("20/200", "0/15", "would be verified at 60"),
        ("0/200", "0/30", "cannot verify"),
        ("1/200", "1/480", "no clear answer"),
    ],
)
def test_too_few_says_what_would_settle_it(before, after, words):
    result = verify_counts(Window.parse(before), Window.parse(after))
    assert result.verdict == "too_few"
    assert words in result.sentence


def test_counts_are_read_as_typed():
    assert Window.parse(" 60 of 1,200 ") == Window(failures=60, calls=1200)


@pytest.mark.parametrize("text", ["", "30%", "200/60", "-1/5", "1.5/20", "1/99999999999"])
def test_bad_counts_are_refused(text):
    with pytest.raises(InputError):
        Window.parse(text)


def test_calls_are_judged_only_at_looks_and_in_order_of_start():
    waiting = verify(BEFORE, calls("x" + "." * 28)[::-1])
    assert (waiting.verdict, waiting.next_look) == ("too_few", 30)
    done = verify(BEFORE, calls("x" + "." * 28 + "x"))
    assert (done.verdict, done.decided_at) == ("verified", 30)
    assert "60 of 200 calls (30%) to 2 of 30 calls (6.7%)" in done.sentence


def test_the_first_decision_stands():
    assert verify(BEFORE, calls("x" * 15 + "." * 465)).verdict == "not_fixed"


def test_a_failure_that_returns_is_regressed_at_call_73_after_verification():
    pattern = "." * 15 + "x.." * 40
    assert verify(BEFORE, calls(pattern[: 15 + 72])).verdict == "verified"
    result = verify(BEFORE, calls(pattern))
    assert (result.verdict, result.verified_at, result.decided_at) == ("regressed", 15, 15 + 73)


def test_an_occasional_failure_never_regresses():
    assert verify(BEFORE, calls("." * 15 + "x........." * 200)).verdict == "verified"


def test_a_regression_is_told_by_its_own_stretch_and_not_diluted_by_good_months():
    result = verify(BEFORE, calls("." * 500 + "x." * 30))
    assert "16 of 31 calls (51.6%), against 30% before" in result.sentence


def test_regression_waits_for_15_calls():
    verdicts = [verify(BEFORE, calls("." * 15 + "x" * n)).verdict for n in (14, 15)]
    assert verdicts == ["verified", "regressed"]


@pytest.mark.parametrize(
    ("kind", "at", "verdict", "caveats"),
    [
        ("detector", 5, "confounded", 0),
        ("ungated", -5, "confounded", 0),
        ("same_target", 5, "confounded", 0),
        ("gated", 5, "verified", 1),
        ("detector", 16, "verified", 1),
        ("detector", -2000, "verified", 0),
    ],
)
def test_only_ungated_or_related_changes_inside_the_windows_confound(kind, at, verdict, caveats):
    result = verify(BEFORE, calls("." * 20), changes=[Change(hour(at), kind, "v13")])
    assert (result.verdict, len(result.caveats)) == (verdict, caveats)


def test_a_shift_in_traffic_confounds():
    before = Window.of(calls("xxxn......" * 20), segments=["night"])
    assert verify(before, calls("n" + "." * 14)).verdict == "verified"
    assert "night going from 10% to 100%" in verify(before, calls("n" * 15)).sentence


@pytest.mark.parametrize(("pattern", "at"), [("o" * 15, 15), ("." * 15 + "o" * 15, 30)])
def test_trading_one_failure_for_another_is_not_a_fix(pattern, at):
    result = verify(BEFORE, calls(pattern))
    assert (result.verdict, result.decided_at) == ("confounded", at)


def test_a_regression_is_not_undone_by_a_later_rise_in_other_failures():
    assert verify(BEFORE, calls("." * 15 + "x" * 15 + "o" * 30)).verdict == "regressed"


@pytest.mark.parametrize(
    ("k0", "n0", "k1", "n1"),
    [(0, 15, 0, 15), (15, 15, 15, 15), (190, 200, 20, 30), (3, 20, 40, 480), (3000, 10**5, 5, 480)],
)
def test_both_tests_agree_with_scipy(k0, n0, k1, n1):
    (look,) = verify_counts(Window(failures=k0, calls=n0), Window(failures=k1, calls=n1)).looks
    fisher = fisher_exact([[k1, n1 - k1], [k0, n0 - k0]], alternative="less")
    assert look.p_fell == pytest.approx(fisher.pvalue)
    assert look.p_above_half == pytest.approx(binom.sf(k1 - 1, k0 + k1, n1 / (n1 + 2 * n0)))
