"""One judge version beside another: the one in `?beside=`, or else the current one."""

from django.shortcuts import get_object_or_404

from qa.agents.models import JudgeVersion
from qa.calls.models import Call
from qa.gold import comparison, figures
from qa.gold.figure_cache import recall
from qa.gold.measurement import Calibration
from qa.gold.runs import cost_of_a_thousand
from qa.web.access import Request
from qa.web.fields import whole_number


def side_by_side(
    request: Request, calibration: Calibration, current: JudgeVersion
) -> dict[str, object]:
    judge = calibration.judge
    others = judge.agent.judge_versions.exclude(pk=judge.pk)
    if "beside" in request.GET and (pk := whole_number(request.GET, "beside")) != judge.pk:
        other = get_object_or_404(others, pk=pk)
    elif (found := others.first() if judge == current else current) is None:
        return {}
    else:
        other = found
    compared = comparison.compare(recall(other), calibration)
    telling = [side for side in compared if side.measured.is_required or side.fixed or side.broken]
    sides = compared if "all" in request.GET or not telling else telling
    changed = {call for side in sides for call in (*side.fixed, *side.broken)}
    visible = Call.objects.filter(pk__in=changed).open_to(request.user)
    names = dict(visible.values_list("pk", "external_id"))
    versions_seen = figures.versions_seen(judge.agent)
    return {
        "other": other,
        "others": others.only("version", "model"),
        "sides": sides,
        "folded": len(_criteria(compared) - _criteria(sides)),
        "balances": list(comparison.balances(compared, tries=versions_seen - 1)),
        "versions_seen": versions_seen,
        "runs_seen": figures.runs_seen(judge.agent),
        "costs": [(each, *cost_of_a_thousand(each)) for each in (other, judge)],
        "changed": {
            kind: [
                (call, names[call], side)
                for side in sides
                for call in getattr(side, kind)
                if call in names
            ]
            for kind in ("broken", "fixed")
        },
    }


def _criteria(sides: list[comparison.Side]) -> set[str]:
    return {side.measured.name for side in sides}
