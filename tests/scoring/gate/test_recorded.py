import io

import pytest

from scoring.errors import InputError
from scoring.gate import Run, ScenarioRuns
from scoring.gate.recorded_runs import read_recorded


def read(*rows, header="scenario,side,score,cap,safety_critical,task", **options):
    return read_recorded(io.BytesIO("\n".join([header, *rows]).encode()), **options)


def test_rows_become_each_sides_runs_in_order():
    recording = read(
        "Gas leak,Baseline,90,,YES,95,1",
        "gas  leak,candidate,80,40,,n/a,2",
        "GAS LEAK,candidate,,,,,3",
        header="Scenario,Side,Score,Cap,Safety critical,Task,Seed",
    )
    baseline = (Run(score=90, dimensions={"task": 95}),)
    candidate = (Run(score=80, cap=40, dimensions={"task": None}), None)
    assert recording.suite == [ScenarioRuns("Gas leak", True, baseline, candidate)]
    assert recording.notes == ("Columns not used: seed.",)


@pytest.mark.parametrize(
    ("cell", "capped", "final"),
    [
        ("Wrong write", True, 40),
        ("rude", True, 90),
        ("1", True, 90),
        ("0", False, 90),
        ("FALSE", False, 90),
        ("none", False, 90),
        ("100", False, 90),
    ],
)
def test_a_cap_is_a_level_a_criterion_or_a_flag(cell, capped, final):
    (run,) = read(f"a,baseline,90,{cell}", cap_levels={"wrong_write": 40}).suite[0].baseline
    assert (run.capped, run.final_score) == (capped, final)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (["a,control,90"], "line 2, column side"),
        (["a,baseline,101"], "from 0 to 100"),
        (["a,baseline,0.9", "a,candidate,0.1"], "Multiply them by 100"),
        (["a,baseline,90,,yes", "a,candidate,90,,no"], "line 3.*contradicts"),
        (["a,baseline,90,0", "a,candidate,90,40"], "no cap or a cap of 0"),
        (["a,baseline,90,rude"], "has no level"),
    ],
)
def test_what_could_pass_by_being_misread_is_refused(rows, cause):
    with pytest.raises(InputError, match=cause):
        read(*rows, rule="baseline")
