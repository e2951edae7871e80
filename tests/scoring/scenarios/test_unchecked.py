"""No run or gate passes on what nobody checked."""

import pytest

from scoring.errors import InputError
from scoring.judges.base import Judge
from scoring.rubric import Rubric
from scoring.scenarios import report
from scoring.scenarios.runner import run_scenario
from scoring.verdict import Verdict
from tests.support.scenarios import RUBRIC, Deaf, example, wren

EXPECT = {"writes": {"exactly": []}, "never_fires": ["invented_fact"]}


class Blinkered(Judge):
    """A judge that finds nothing, and cannot check one criterion."""

    def version(self, rubric):
        return "blinkered"

    def observe(self, call, rubric):
        return Verdict(unchecked=("invented_fact",))


def run(expect=EXPECT, judge=None):
    scenario = example("question-hours", expect=expect)
    return run_scenario(scenario, wren("v2"), rubric=RUBRIC, judge=judge)


def test_a_judged_run_does_not_pass_with_an_unchecked_expectation():
    made = run(judge=Blinkered())
    assert made.status == "error"
    assert "“no invented_fact” was expected and not checked" in made.error


def test_a_failure_is_still_a_failure():
    assert run(EXPECT | {"says": ["pigs fly"]}, Blinkered()).status == "failed"


def test_records_only_passes_and_says_what_it_left_out():
    made = run()
    assert made.passed
    assert "question-hours: no invented_fact" in report.as_text([made])
    assert report.as_json([made])["left_out"] == ["question-hours: no invented_fact"]


def test_a_mistyped_outcome_is_refused():
    with pytest.raises(InputError, match="the rubric has no outcome boked"):
        run({"outcome": "boked"})


def test_a_language_that_the_judge_cannot_read_is_graded_on_assertions_and_records():
    judge, quiet = Deaf("language"), {"writes": {"exactly": []}, "never_fires": ["dead_air"]}

    assert (run(quiet, judge).status, run(quiet, judge).scorecard.score) == ("passed", 100)
    assert run(quiet | {"says": ["pigs fly"]}, judge).status == "failed"
    for expect in (EXPECT, quiet | {"outcome": "answered"}):
        assert "The judge cannot read this language" in run(expect, judge).error


def test_a_rubrics_own_outcome_is_decided_by_the_records():
    own = RUBRIC.model_dump()
    own["outcomes"] = own.get("outcomes", {}) | {
        "dispatched": {"wording": "A van was sent.", "conversion": True}
    }
    own["operations"]["book"]["outcome"] = "dispatched"
    scenario = example("book-repair", expect={"outcome": "dispatched"})

    assert run_scenario(scenario, wren("v2"), rubric=Rubric.model_validate(own)).passed
