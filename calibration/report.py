"""Assessments by criterion, for programs and for the terminal."""

from collections.abc import Mapping
from dataclasses import asdict

from calibration.acceptance import Assessment
from calibration.confusion import CELLS
from calibration.explanation import explain
from scoring.figures import percent, text_table


def report_json(assessments: Mapping[str, Assessment]) -> dict[str, object]:
    return {"criteria": {name: figures(each) for name, each in assessments.items()}}


def figures(assessment: Assessment) -> dict[str, object]:
    """`tp`, `fp`, `fn` and `tn` are sums of weights, and `counts` holds the calls behind them."""
    confusion, false_pass = assessment.confusion, assessment.false_pass
    cells = {cell: getattr(confusion, cell) for cell in CELLS}
    rates = {
        "precision": confusion.precision(),
        "recall": confusion.recall(),
        "agreement": confusion.agreement(),
        "failure_rate": confusion.failure_rate(),
        "judge_failure_rate": confusion.judge_failure_rate(),
    }
    return {
        **{cell: _tidy(sample.weight) for cell, sample in cells.items()},
        **{name: rate.value for name, rate in rates.items()},
        "kappa": confusion.kappa(),
        "false_pass": false_pass.value,
        "false_pass_lower": false_pass.low,
        "false_pass_upper": false_pass.high,
        "status": assessment.status,
        "explanation": explain(assessment),
        "counts": {cell: sample.count for cell, sample in cells.items()},
        "intervals": {name: asdict(rate) for name, rate in rates.items()},
        "unsettled": confusion.unsettled,
        "abstained": confusion.abstained,
        "not_applicable": confusion.not_applicable,
        "alpha": assessment.alpha,
        "limits": assessment.limits.model_dump(include={"false_pass", "precision"}),
    }


def report_text(assessments: Mapping[str, Assessment]) -> str:
    if not assessments:
        return "There are no labels, so there is not enough evidence on any criterion."
    return "\n\n".join(
        [
            report_table(assessments),
            "\n".join(f"{name}: {explain(each)}" for name, each in assessments.items()),
            "Positive means failure. Counts are calls; rates weigh each call by 1/probability.",
        ]
    )


def report_table(assessments: Mapping[str, Assessment]) -> str:
    headings = (
        *("Criterion", "TP", "FP", "FN", "TN", "Precision", "Recall", "Agreement", "Kappa"),
        *("Missed", "False pass", "At most", "Status"),
    )
    return text_table(headings, (_row(name, each) for name, each in assessments.items()))


def _row(name: str, assessment: Assessment) -> list[str]:
    confusion, false_pass = assessment.confusion, assessment.false_pass
    kappa = confusion.kappa()
    return [
        name,
        *(str(getattr(confusion, cell).count) for cell in CELLS),
        confusion.precision().percent,
        confusion.recall().percent,
        confusion.agreement().percent,
        "undefined" if kappa is None else f"{kappa:.2f}",
        f"{false_pass.count}/{false_pass.total}",
        false_pass.percent,
        percent(false_pass.high),
        assessment.status.replace("_", " "),
    ]


def _tidy(weight: float) -> float:
    weight = round(weight, 6)
    return int(weight) if weight == int(weight) else weight
