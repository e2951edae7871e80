"""Where a deployment meets the release gate and the baseline."""

from datetime import datetime

from django.db.models import Case, OuterRef, Q, QuerySet, Subquery, When

from qa.agents.models import Agent
from qa.deployments.models import Deployment
from qa.releases import baselines
from qa.releases.models import Candidate, GateOutcome, GateRun, Release
from qa.scenarios.models import AgentUnderTest
from qa.scenarios.under_test import baseline_of, prompt_of
from scoring.errors import InputError
from scoring.vendors.prompts import same_prompt

_NOT_TEXT = ("kind", "revision", "model", "settings")


def baseline_to_edit(agent: Agent) -> AgentUnderTest:
    baseline = baseline_of(agent)
    if not (baseline and prompt_of(baseline)):
        raise InputError(f"{agent} has no baseline with a prompt. Set one up under Releases.")
    return baseline


def passing_run(candidate: Candidate) -> GateRun | None:
    """A pass that still holds, or that made it today's baseline. An override is not a pass."""
    if candidate.standing_blocks().exists():
        return None
    release = candidate.agent.releases.first()
    if release and release.under_test_id == candidate.under_test_id:
        return release.gate_run if release.kind == Release.Kind.PROMOTED else None
    run = baselines.releasable_run(candidate)
    return run if run and run.verdict == GateOutcome.PASS else None


def pass_behind(candidate: Candidate) -> GateRun | None:
    """For a deployment that is told of afterwards, when the baseline may have moved on."""
    promoted = candidate.gate_runs.filter(verdict=GateOutcome.PASS, releases__isnull=False)
    is_blocked = candidate.standing_blocks().exists()
    return None if is_blocked else passing_run(candidate) or promoted.first()


def prompts_compared(run: GateRun) -> tuple[str, str]:
    """The baseline's prompt and the candidate's, if shipping the second ships what passed."""
    old, new = run.baseline, run.candidate.under_test
    others = [*_NOT_TEXT, "rules"] if old.prompt else [*_NOT_TEXT, "prompt"]
    if changed := [name for name in others if getattr(old, name) != getattr(new, name)]:
        raise InputError(
            f"callqa deploys only a prompt, and this candidate changes the {changed[0]}. "
            "Deploy it yourself, and record that."
        )
    if same_prompt(prompt_of(old), prompt_of(new)):
        raise InputError("This candidate's prompt is the baseline's, so there is none to deploy.")
    return prompt_of(old), prompt_of(new)


def follow_deployment(deployment: Deployment) -> str:
    """Make the baseline what has just gone live. Returns why it could not be, if so."""
    undone, run = deployment.reverts, deployment.gate_run
    if deployment.agent.deployments.filter(live_at__gt=deployment.live_at).exists():
        return ""  # It is told of late, and is no longer what callers reach.
    try:
        if undone and undone.candidate and undone.candidate.under_test.is_baseline:
            baselines.roll_back(agent=deployment.agent, reason=f"{undone} was undone.", user=None)
        # A pass that has been promoted counts again only once its baseline is back.
        elif run and (run.baseline.is_baseline or not run.releases.exists()):
            baselines.release_candidate(gate_run=run, user=None)
    except InputError as error:
        return f"It is live, but the gate's baseline could not follow. {error}"
    return ""


def candidate_named(agent: Agent, version: str, *, by: datetime | None = None) -> Candidate | None:
    """An edited agent file keeps its name. Of several, only one made `by` then can be meant."""
    versions = agent.under_test.filter(Q(name=version) | Q(revision=version))
    named = agent.candidates.filter(under_test__in=versions if version else [])
    if by and versions.count() > 1:
        named = named.filter(created_at__lte=by)
    return named.first()


def with_gate_verdict(deployments: QuerySet[Deployment]) -> QuerySet[Deployment]:
    """Set `told_run`, `told_verdict` and `told_override` from the gate's last word on each."""
    version = OuterRef("version")
    named = Q(candidate__under_test__name=version) | Q(candidate__under_test__revision=version)
    runs = GateRun.objects.exclude(verdict="").filter(agent=OuterRef("agent"))
    own = runs.filter(candidate=OuterRef("candidate"))
    alike = runs.filter(named)
    return deployments.annotate(
        **{
            f"told_{name}": Case(
                When(Q(candidate=None) & ~Q(version=""), then=Subquery(alike.values(field)[:1])),
                default=Subquery(own.values(field)[:1]),
            )
            for name, field in (("run", "pk"), ("verdict", "verdict"), ("override", "override"))
        }
    )


def candidate_behind(
    agent: Agent, version: str, *, since: datetime, until: datetime
) -> Candidate | None:
    """The one of that name or revision, or else one just promoted and not yet seen live."""
    if found := candidate_named(agent, version):
        return found
    release = agent.releases.filter(created_at__range=(since, until)).first()
    if release is None or release.kind != Release.Kind.PROMOTED:
        return None
    return agent.candidates.filter(under_test=release.under_test_id, deployments=None).first()
