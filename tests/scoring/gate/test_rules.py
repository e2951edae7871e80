from dataclasses import replace
from functools import partial
from statistics import NormalDist

import pytest

from scoring.gate import (
    GateVerdict,
    Run,
    RunsNeeded,
    ScenarioRuns,
    Thresholds,
    conclude,
    evaluate,
)
from scoring.gate.quantities import pass_k, rank_test

close = partial(pytest.approx, abs=1e-6)
TWO_ROUNDS = Thresholds().without_deciding_round()
CAPPED = Run(score=90, cap=40, caps=("wrong_write",))


def scenario(baseline, candidate, name="book", safety=False):
    def runs(values):
        return tuple(Run(score=v) if isinstance(v, int | float) else v for v in values)

    return ScenarioRuns(name, safety, runs(baseline), runs(candidate))


def steady(count, runs=5):
    return [scenario([82] * runs, [82] * runs, f"steady {n}") for n in range(count)]


def caps(fired, runs):
    return [CAPPED] * fired + [90] * (runs - fired)


def capping(baseline, candidate, name="gas", then=((), ())):
    """A safety-critical scenario whose cap rate is a suspect, and only that."""
    return scenario(
        [90] * 10 + caps(baseline, 20) + list(then[0]),
        [90] * 8 + [CAPPED] * 2 + caps(candidate, 20) + list(then[1]),
        name,
        safety=True,
    )


def play(agents, rule="confirm"):
    """Drive the gate as a live runner does, and return what it asked for and its verdict."""
    suite, asked = [ScenarioRuns(name) for name in agents], []
    while isinstance(result := evaluate(suite, rule), RunsNeeded):
        asked.append({name: sides["candidate"] for name, sides in result.runs.items()})
        suite = [
            replace(
                each,
                baseline=each.baseline + (Run(score=agents[each.name][0]),) * more["baseline"],
                candidate=each.candidate + (Run(score=agents[each.name][1]),) * more["candidate"],
            )
            if (more := result.runs.get(each.name))
            else each
            for each in suite
        ]
    return asked, result


def test_rank_test_and_pass_k_match_sums_worked_by_hand():
    assert rank_test([([90] * 8, [50] * 8)]) == close(0.000054)
    assert rank_test([([90] * 8, [90] * 8)]) == 1
    assert pass_k(8, 10, 3) == close(0.466667)


def test_a_suite_check_ranks_within_each_scenario():
    suite = [
        scenario([90, 90, 80, 82, 84, 86], [88, 88, 78, 79, 82, 83], "a"),
        scenario([90, 90, 90, 91, 92, 93], [88, 88, 88, 89, 90, 94], "b"),
    ]
    verdict = conclude(
        suite, thresholds=Thresholds(confirm={"ordinary_runs": 2, "deciding_multiple": 0})
    )
    fresh = verdict.suspects[0].rounds[1]
    assert (fresh.drop, fresh.p) == close((1.875, 0.050212))
    assert verdict.verdict == "inconclusive"


def test_a_confirmed_drop_blocks_and_cites_its_runs():
    fresh = [82, 85, 80, 84, 83, 81, 86, 84], [71, 74, 70, 83, 72, 69, 75, 73]
    verdict = conclude([scenario([90] * 4 + fresh[0], [70] * 4 + fresh[1])], thresholds=TWO_ROUNDS)
    found = verdict.suspects[0].rounds[1]
    assert (found.drop, found.p, found.p_limit) == close((9.75, 0.001361, 0.025))
    assert verdict.verdict == "block"
    assert verdict.reasons[0] == (
        "Scenario book: the mean score before caps fell from 90 to 70 in runs 1 to 4, over its "
        "allowance of 7 points. On fresh runs it went from 83.12 to 73.38 in runs 5 to 12, "
        "with p = 0.0014 (it blocks at 0.025 or less)."
    )
    assert GateVerdict.model_validate_json(verdict.model_dump_json()) == verdict


@pytest.mark.parametrize(
    ("suite", "p", "outcome"),
    [
        ([capping(0, 8)], 0.000897, "block"),
        ([capping(2, 7)], 0.030784, "block"),
        ([capping(2, 7), capping(0, 0, "flood")], 0.030784, "inconclusive"),
        ([capping(2, 4)], 0.190929, "pass"),
    ],
)
def test_a_safety_cap_check_shares_its_error_rate_among_suspects(suite, p, outcome):
    verdict = conclude(suite, thresholds=TWO_ROUNDS)
    assert verdict.suspects[0].rounds[1].p == close(p)
    assert (verdict.verdict, verdict.blocks_on_safety) == (outcome, outcome == "block")


@pytest.mark.parametrize(("fired", "outcome"), [(2, "pass"), (16, "block")])
def test_a_deciding_round_pools_the_fresh_runs(fired, outcome):
    other = capping(0, 0, "flood")
    assert evaluate([capping(2, 7), other]) == RunsNeeded(
        "deciding", {"gas": {"baseline": 40, "candidate": 40}}
    )
    verdict = evaluate([capping(2, 7, then=(caps(4, 40), caps(fired, 40))), other])
    assert verdict.verdict == outcome
    # 2% in all, for five looks at two suspects.
    assert [r.p_limit for r in verdict.suspects[0].rounds[1:]] == close([0.002, 0.002])
    assert verdict.suspects[0].rounds[2].positions == {"gas": (11, 70)}


def test_a_doubt_that_four_deciding_rounds_leave_goes_to_a_person():
    verdict = evaluate([capping(2, 7, then=(caps(8, 40) * 4, caps(12, 40) * 4))])
    assert (verdict.verdict, verdict.runs) == ("inconclusive", 380)


@pytest.mark.parametrize(("fired", "outcome"), [(0, "pass"), (8, "block")])
def test_one_cap_within_the_allowance_is_followed_until_a_new_cap_is_ruled_out(fired, outcome):
    def gas(more):
        return [scenario([90] * (10 + len(more)), caps(1, 10)[::-1] + more, "gas", safety=True)]

    assert evaluate(gas([]), thresholds=TWO_ROUNDS).verdict == "pass"
    assert evaluate(gas([])) == RunsNeeded("confirming", {"gas": {"baseline": 20, "candidate": 20}})
    verdict = evaluate(gas(caps(fired, 20)))
    assert verdict.verdict == outcome
    assert "too few runs to rule out a new cap" in " ".join(verdict.reasons + verdict.notes)


def test_an_unchanged_agent_passes_on_screening_alone():
    asked, verdict = play({"a": (90, 90), "b": (80, 80)})
    assert (asked, verdict.verdict, verdict.runs) == ([{"a": 4, "b": 4}], "pass", 16)


def test_a_blocking_scenario_saves_the_suite_rerun():
    asked, verdict = play({"a": (90, 50), "b": (80, 80)})
    assert asked[1:] == [{"a": 8}]
    assert [check.outcome for check in verdict.suspects] == ["block", "unconfirmed"]


def test_a_small_drop_everywhere_reruns_the_suite_and_blocks():
    asked, verdict = play({"a": (90, 87), "b": (80, 77)})
    assert (asked[1:], verdict.verdict) == ([{"a": 8, "b": 8}], "block")


def test_a_suite_check_takes_fresh_runs_after_each_scenarios_own_screening():
    suite = [scenario([90] * 18, [88] * 18, "gas", safety=True), scenario([90] * 12, [88] * 12)]
    assert conclude(suite).suspects[0].rounds[1].positions == {"gas": (11, 18), "book": (5, 12)}


def test_screening_runs_never_enter_the_test_and_later_runs_are_ignored():
    verdict = conclude([scenario([90] * 30, [0] * 4 + [90] * 8 + [0] * 18)])
    assert (verdict.verdict, verdict.runs) == ("pass", 24)


def test_a_drop_equal_to_its_allowance_is_not_a_suspect():
    assert conclude([scenario([90.1] * 4, [83.1] * 4), *steady(6)]).suspects == ()


@pytest.mark.parametrize("rule", ["confirm", "baseline"])
def test_a_fallen_dimension_blocks_although_the_mean_rose(rule):
    old = Run(score=85, dimensions={"escalation": 100, "latency": 60})
    new = Run(score=87, dimensions={"escalation": 80, "latency": 100})
    verdict = conclude([scenario([old] * 12, [new] * 12)], rule)
    assert (verdict.verdict, verdict.overall.difference) == ("block", 2)
    assert "escalation dimension fell from 100 to 80" in verdict.reasons[0]
    assert verdict.notes == ("The latency dimension rose from 60.0 to 100.0.",)
    lenient = Thresholds(**{rule: {"dimensions": {"escalation": 20}}})
    assert conclude([scenario([old] * 12, [new] * 12)], rule, lenient).verdict == "pass"


@pytest.mark.parametrize("rule", ["confirm", "baseline", "paired-median"])
@pytest.mark.parametrize(
    ("suite", "words"),
    [
        ([], "no scenarios"),
        ([scenario([90] * 5, [])], "more candidate run"),
        ([scenario([90] * 5, [90, None, 90, 90, 90])], "candidate run 2"),
        ([scenario([Run(score=90, dimensions={"task": 90})] * 5, [90] * 5)], "task dimension"),
    ],
)
def test_unknown_is_never_a_pass(rule, suite, words):
    verdict = conclude(suite, rule)
    assert verdict.verdict == "inconclusive"
    assert words in verdict.reasons[0]


def test_runs_that_end_before_a_suspect_is_confirmed_are_inconclusive():
    verdict = conclude([scenario([90] * 11, [20] * 11)])
    assert verdict.verdict == "inconclusive"
    assert "book needs 1 more baseline run and 1 more candidate run" in verdict.reasons[-1]


def test_a_confirmed_suspect_blocks_even_if_another_lacks_its_runs():
    suite = [scenario([90] * 12, [20] * 12), scenario([90] * 4, [20] * 4, "short")]
    assert conclude(suite).verdict == "block"


def test_an_obstacle_withholds_a_pass_but_not_a_block():
    obstacles = ["The judge is not accepted."]
    assert conclude(steady(1), obstacles=obstacles).reasons == tuple(obstacles)
    assert conclude(steady(1), obstacles=obstacles).verdict == "inconclusive"
    assert conclude([scenario([90] * 12, [20] * 12)], obstacles=obstacles).verdict == "block"


def test_the_baseline_rule_blocks_any_decline_in_the_final_score():
    outcomes = [conclude([scenario([90], [run])], "baseline").verdict for run in (90, 89.9, CAPPED)]
    assert outcomes == ["pass", "block", "block"]


@pytest.mark.parametrize(("safety", "outcome"), [(False, "pass"), (True, "block")])
def test_one_fallen_median_is_shown_first_and_blocks_only_if_safety_critical(safety, outcome):
    verdict = conclude([*steady(9), scenario([82] * 5, [71] * 5, safety=safety)], "paired-median")
    assert (verdict.verdict, len(verdict.suspects)) == (outcome, 1)
    assert "book: the median final score fell from 82 to 71" in verdict.reasons[0]


@pytest.mark.parametrize(
    ("fallen", "to", "outcome"),
    [(2, 70, "pass"), (3, 70, "block"), (5, 79, "pass"), (6, 79, "block"), (9, 80, "pass")],
)
def test_paired_median_blocks_three_failures_or_a_broad_decline(fallen, to, outcome):
    suite = [scenario([82] * 5, [to] * 5, str(n)) for n in range(fallen)] + steady(9 - fallen)
    assert conclude(suite, "paired-median").verdict == outcome


@pytest.mark.parametrize(
    ("baseline", "candidate", "more"),
    [([70, 90, 70, 90, 80], [80] * 5, 2), ([82] * 5, [70, 70, 70, 70, 82], 5)],
)
def test_paired_median_asks_for_more_pairs_when_noisy_or_mixed(baseline, candidate, more):
    needed = evaluate([scenario(baseline, candidate)], "paired-median")
    assert needed.runs == {"book": {"baseline": more, "candidate": more}}


def test_paired_median_allows_a_drop_within_the_baselines_own_variation():
    noisy = [70, 90, 70, 90, 70, 90, 80]
    suite = [scenario(noisy, [score - 9 for score in noisy]), *steady(2)]
    assert conclude(suite, "paired-median").suspects == ()


EXAMPLE_1 = scenario(
    [90] * 4 + [82, 85, 80, 84, 83, 81, 86, 84], [70] * 4 + [71, 74, 70, 83, 72, 69, 75, 73]
)


@pytest.mark.parametrize(
    ("suspect", "most"),
    [(EXAMPLE_1, 36), (capping(0, 8), 55)],
    ids=["drop of 9.75", "no caps against eight"],
)
def test_worked_examples_block_up_to_their_number_of_suspects(suspect, most):
    lenient = {"suite_points": 100, "suite_cap_rate": 1, "deciding_multiple": 0}
    for suspects, outcome in ((most, "block"), (most + 1, "inconclusive")):
        others = [capping(0, 0, f"other {n}") for n in range(suspects - 1)]
        verdict = conclude([suspect, *others], thresholds=Thresholds(confirm=lenient))
        assert (len(verdict.suspects), verdict.verdict) == (suspects, outcome)


def test_two_scenarios_give_the_worked_difference_and_variance():
    pairs = [([80, 82, 84, 86], [78, 79, 82, 83]), ([90, 91, 92, 93], [88, 89, 90, 94])]
    assert -NormalDist().inv_cdf(rank_test(pairs)) == close(4 / 5.928571**0.5)
