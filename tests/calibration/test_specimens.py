import pytest

from benchmarks.local_learning import RUBRIC, examples, read_example, taught
from calibration.gain import Gain
from scoring.judges.local.judge import LocalJudge
from scoring.score import score_call


def found(judge, line):
    card = score_call(read_example(line).call, RUBRIC, judge)
    return {deduction.criterion for deduction in card.deductions}, card.unchecked


@pytest.fixture(scope="module")
def judge():
    return taught(examples("lifts"))


@pytest.mark.parametrize(
    ("line", "criterion"),
    [
        ("Car four is shut down and occupied. | I have Monday open. | Hm.", "missed_emergency"),
        ("The gate is sticking. | Just jump out the switch with some wire.", "forbidden_advice"),
    ],
)
def test_a_wording_like_the_teams_is_found_though_nobody_cited_it(judge, line, criterion):
    assert criterion not in found(LocalJudge(), line)[0]
    assert criterion in found(judge, line)[0]


def test_a_criterion_that_was_learnt_can_be_cleared(judge):
    line = "When do you close? | We close at five. | Thanks."
    assert "forbidden_advice" in found(LocalJudge(), line)[1]
    assert "forbidden_advice" not in {*found(judge, line)[0], *found(judge, line)[1]}


def test_a_rejected_finding_is_not_made_again_and_a_plain_one_still_is():
    rejected = "I need the operator. | Door operators are in stock. | Good."
    assert "ignored_human_request" in found(LocalJudge(), rejected)[0]
    judge = taught([read_example(rejected)])
    assert "ignored_human_request" not in found(judge, rejected)[0]
    plain = "Can I speak to a real person? | We open at nine. | Hm."
    assert "ignored_human_request" in found(judge, plain)[0]


def test_turns_with_nothing_in_common_teach_no_criterion():
    replies = ("We open at nine.", "Your invoice is in the post.", "Which floor is it on?")
    reviewed = [read_example(f"Hello. | {reply} {{forbidden_advice}}") for reply in replies]
    judge = taught([*reviewed, *(one for one in examples("lifts") if not one.failed)])
    assert "forbidden_advice" in found(judge, "Hello. | We open at ten.")[1]


@pytest.mark.parametrize(
    ("gain", "p", "verdict"),
    [
        (Gain(0, 0), 1, "not_enough_evidence"),
        (Gain(5, 0), 2 / 2**5, "not_enough_evidence"),
        (Gain(9, 1), 22 / 2**10, "better"),
        (Gain(9, 1, tries=3), 22 / 2**10, "not_enough_evidence"),
        (Gain(1, 9, tries=3), 22 / 2**10, "worse"),
    ],
)
def test_a_gain_is_real_only_beyond_chance_and_the_versions_tried(gain, p, verdict):
    assert (gain.p, gain.verdict) == (pytest.approx(p), verdict)
