from functools import partial

import numpy as np
import pytest
from scipy.stats import beta
from sklearn.metrics import cohen_kappa_score, precision_score, recall_score

from calibration.confusion import Confusion, Pair
from calibration.rates import Rate, Sample
from calibration.reviewers import reviewer_agreement
from calibration.splits import assign_split
from tests.support.confusion import confusion_of

close = partial(pytest.approx, abs=1e-6)


def flagged_and_audited(flagged_misses=2, audited_misses=1):
    return Confusion.of(
        [Pair("fail", "fail")] * 90
        + [Pair("pass", "fail")] * 30
        + [Pair("fail", "pass")] * flagged_misses
        + [Pair("pass", "pass")] * 78
        + [Pair("fail", "pass", 0.1)] * audited_misses
        + [Pair("pass", "pass", 0.1)] * 179
    )


def test_figures_of_a_plain_matrix():
    matrix = confusion_of(tp=45, fp=15, fn=5, tn=135)
    rates = matrix.precision(), matrix.recall(), matrix.false_pass(), matrix.agreement()
    assert [rate.value for rate in rates] == close([0.75, 0.9, 0.1, 0.9])
    assert matrix.kappa() == close(0.75)
    assert matrix.false_pass(0.05).high == close(0.198833)


def test_an_audited_miss_stands_for_the_calls_that_were_not_drawn():
    matrix = flagged_and_audited()
    rate = matrix.false_pass(0.05)
    assert (rate.count, rate.total) == (3, 93)
    assert rate.count / rate.total == close(0.032258)
    assert [rate.value, rate.low, rate.high] == close([0.117647, 0.013738, 0.359167])
    assert [matrix.agreement().value, matrix.kappa()] == close([0.979, 0.799771])


def test_a_thin_audit_with_no_miss_still_has_a_wide_bound():
    assert flagged_and_audited(0, 0).false_pass(0.05).high == close(0.252873)


def test_audits_correct_the_production_failure_rate():
    matrix = flagged_and_audited()
    rate = matrix.failure_rate()
    assert matrix.judge_failure_rate().value == close(0.06)
    assert [rate.value, rate.low, rate.high] == close([0.051, 0.037569, 0.074699])


def test_the_corrected_rate_matches_the_prediction_powered_and_rogan_gladen_estimates():
    matrix, calls = flagged_and_audited(), 2000
    by_judge, recall = matrix.judge_failure_rate().value, matrix.recall().value
    prediction_powered = by_judge + (matrix.fn.weight - matrix.fp.weight) / calls
    false_alarms = matrix.fp.weight / (matrix.fp + matrix.tn).weight
    rogan_gladen = (by_judge - false_alarms) / (recall - false_alarms)
    assert [prediction_powered, rogan_gladen, matrix.failure_rate().value] == close([0.051] * 3)


@pytest.mark.parametrize("probability", [1, 0.1])
def test_equal_weights_give_the_exact_interval(probability):
    pairs = [Pair("fail", "pass", probability)] * 3 + [Pair("fail", "fail", probability)] * 22
    rate = Confusion.of(pairs).false_pass()
    assert [rate.low, rate.high] == close([beta.ppf(0.025, 3, 23), beta.ppf(0.975, 4, 22)])


def test_draws_not_yet_labelled_widen_the_bound_when_they_weigh_more():
    pairs = [Pair("fail", "fail")] * 40
    assert Confusion.of(pairs).false_pass().high < 0.1
    assert Confusion.of(pairs, lowest_probability=0.1).false_pass().high > 0.4


def test_weighted_figures_agree_with_scikit_learn():
    random = np.random.default_rng(1)
    human, judge = random.choice(["pass", "fail"], (2, 200))
    chance = random.uniform(0.05, 1, 200)
    matrix = Confusion.of(map(Pair, human, judge, chance))
    options = {"sample_weight": 1 / chance, "pos_label": "fail"}
    assert matrix.kappa() == close(cohen_kappa_score(human, judge, sample_weight=1 / chance))
    assert matrix.precision().value == close(precision_score(human, judge, **options))
    assert matrix.recall().value == close(recall_score(human, judge, **options))


def test_unsettled_labels_count_against_the_judge_and_abstentions_apart():
    matrix = Confusion.of(
        [
            Pair("unsettled", "pass"),
            Pair("unsettled", "fail"),
            Pair("fail", "abstained"),
            Pair("not_applicable", "fail"),
        ]
    )
    assert (matrix.fn.count, matrix.fp.count, matrix.labels) == (1, 1, 2)
    assert (matrix.unsettled, matrix.abstained, matrix.not_applicable) == (2, 1, 1)


@pytest.mark.parametrize("matrix", [Confusion.of([]), confusion_of(tn=50)])
def test_nothing_to_divide_by_is_undefined(matrix):
    assert matrix.false_pass() == matrix.precision() == Rate(0, 0, None, None, None)
    assert matrix.kappa() is None
    assert str(matrix.recall()) == "undefined"


def test_a_rate_reads_with_its_count_and_interval():
    assert str(Rate.of(3, 25)) == "12% (3 of 25; 2.5% to 31.2%)"
    assert (Rate.of(1, 10_000).percent, Rate.of(9_999, 10_000).percent) == ("<0.1%", ">99.9%")


@pytest.mark.parametrize(("false_pass", "audit"), [(0.05, 0.3), (0.2, 0.05), (0.3, 0.1)])
def test_the_upper_bound_covers_the_truth_at_least_95_times_in_100(false_pass, audit):
    random, covered = np.random.default_rng(2), 0
    for _ in range(2000):
        missed = random.binomial(500, false_pass)
        flagged_anyway = random.binomial(missed, 0.15)
        audited = random.binomial(missed - flagged_anyway, audit)
        misses = Sample.of(flagged_anyway) + Sample.of(audited, audit)
        matrix = Confusion(tp=Sample.of(500 - missed), fn=misses, heaviest_passed=1 / audit)
        covered += matrix.false_pass(0.05).high >= false_pass
    assert covered >= 1900


def test_agreement_between_two_reviewers():
    result = reviewer_agreement(
        [(True, True)] * 45 + [(True, False)] * 15 + [(False, True)] * 5 + [(False, False)] * 135
    )
    assert (result.agreement.value, result.kappa) == close((0.9, 0.75))
    assert reviewer_agreement([(False, False)]).kappa is None
    assert reviewer_agreement([(True, False)]).kappa == 0


def test_one_caller_has_one_split_however_the_number_is_written():
    for last in range(1000, 1050):
        spellings = f"+1512555{last}", f"(512) 555-{last}"
        assert len({assign_split(caller=caller, call_id=caller) for caller in spellings}) == 1


def test_withheld_numbers_are_split_by_call_and_mostly_kept_for_testing():
    splits = [assign_split(caller="Anonymous", call_id=str(n)) for n in range(2000)]
    shares = [splits.count(split) / 2000 for split in ("examples", "development", "test")]
    assert shares == pytest.approx([0.1, 0.2, 0.7], abs=0.03)
