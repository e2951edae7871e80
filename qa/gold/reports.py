"""A judge's calibration for programs and for the terminal."""

from calibration.report import report_table
from qa.agents.acceptance import judge_standing
from qa.gold.figures import versions_seen
from qa.gold.measurement import Calibration
from qa.gold.models import Evidence
from scoring.figures import counted


def as_json(calibration: Calibration) -> dict[str, object]:
    """A criterion's own figures are those of the one body of evidence named in its `evidence`."""
    judge = calibration.judge
    standing = judge_standing(judge, calibration.rubric)
    return {
        "agent": judge.agent.slug,
        "judge": judge.version,
        "accepted": standing.accepted,
        "waivers": [waiver.model_dump(mode="json") for waiver in standing.waivers],
        "versions_seen": versions_seen(judge.agent),
        "not_judged": calibration.not_judged,
        "criteria": {
            name: each.figures()
            for name, each in calibration.criteria.items()
            if each.is_required or each.has_labels
        },
    }


def as_text(calibration: Calibration) -> str:
    standing = judge_standing(calibration.judge, calibration.rubric)
    state = "accepted" if standing.accepted else "not accepted"
    parts = [f"The judge {calibration.judge} is {state}.", calibration.unfitness]
    for evidence in Evidence:
        bodies = {name: each.bodies[evidence] for name, each in calibration.criteria.items()}
        if labelled := {name: body.assessment for name, body in bodies.items() if body.pairs}:
            parts.append(f"{evidence.label}\n{report_table(labelled)}")
    parts.append(
        "\n".join(
            f"{each.name}: {each.status_words}. {each.leading.sentence}"
            for each in calibration.required
        )
    )
    parts.append("\n".join(map(str, standing.waivers)))
    if calibration.not_judged:
        parts.append(
            f"This version has not judged {counted(calibration.not_judged, 'gold call')}. "
            "Run it on them under Calibration, Judges."
        )
    return "\n\n".join(filter(None, parts))
