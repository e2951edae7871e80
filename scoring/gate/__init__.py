"""The release gate: from a baseline's and a candidate's runs to pass, block or inconclusive.

    while isinstance(result := evaluate(suite), RunsNeeded):
        ...  # make the runs in result.runs, and append them to the suite

The rules keep no state, so live, recorded and posted runs all reach their verdict the same way.
"""

from scoring.gate.evaluation import conclude, evaluate
from scoring.gate.runs import SIDES, Run, RunsNeeded, ScenarioRuns, Side
from scoring.gate.thresholds import RULES, RuleName, Thresholds
from scoring.gate.verdict import EXIT_CODES, Check, GateVerdict, Outcome
