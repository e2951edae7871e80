"""Carrying out a deployment or a rollback. No transaction is open while a vendor answers."""

from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from qa.addresses import site_address
from qa.agents.elevenlabs import elevenlabs_client
from qa.alerts.models import Topic
from qa.alerts.services import raise_alert
from qa.deployments.models import Deployment
from qa.deployments.passes import follow_deployment, passing_run
from qa.deployments.records import record_step
from qa.deployments.routes import github_file
from qa.jobs.kinds import Attempt, job
from qa.jobs.leases import minutes
from qa.jobs.models import Queue
from qa.scenarios.under_test import refuse_if_changed
from scoring.call import MAX_NAME_LENGTH
from scoring.errors import InputError
from scoring.vendors.elevenlabs import ElevenLabs
from scoring.vendors.elevenlabs_prompt import read_branches, read_prompt, replace_prompt
from scoring.vendors.github import Proposal, PullRequest

State = Deployment.State
NO_PASS = "callqa deploys only a candidate whose passing gate run still holds. Run the gate."
UNDER_WAY = (State.PENDING, State.AWAITING_MERGE)
MERGE_CHECKED_EVERY = timedelta(minutes=5)


def _fail(problem: str, deployment_id: int) -> None:
    """An open pull request can still be merged, however long GitHub has been out of reach."""
    for deployment in Deployment.objects.filter(pk=deployment_id, state__in=UNDER_WAY):
        if deployment.pull_request:
            carry_out.enqueue(deployment_id, after=MERGE_CHECKED_EVERY)
        else:
            _move(deployment, State.FAILED, problem=problem)


def _refuse_retry(deployment_id: int) -> None:
    raise InputError(f"Try it again from the page of deployment {deployment_id}, under Fixes.")


@job(
    "Deploy a prompt",
    Queue.JUDGE,
    waits=minutes(1, 2, 4, 8),
    on_stop=_fail,
    on_retry=_refuse_retry,
    can_cancel=False,
)
def carry_out(attempt: Attempt, deployment_id: int) -> timedelta | None:
    mine = Deployment.objects.filter(pk=deployment_id, state__in=UNDER_WAY)
    if not (deployment := mine.select_related("agent", "candidate", "reverts").first()):
        return None
    try:
        _check_gate(deployment, is_first=not (attempt.failures or attempt.was_cut_short))
        if deployment.method == Deployment.Method.GITHUB:
            _follow(deployment, _pull_request(deployment))
        else:
            _update_elevenlabs(deployment)
    except InputError as error:
        deployment.problem = str(error)
        deployment.save()
        raise
    return MERGE_CHECKED_EVERY if deployment.state == State.AWAITING_MERGE else None


def _check_gate(deployment: Deployment, *, is_first: bool) -> None:
    """A later attempt finishes what an earlier one may have begun, so only a block stops it."""
    if deployment.state != State.PENDING or deployment.candidate is None:
        return
    if is_first and not passing_run(deployment.candidate):
        raise InputError(NO_PASS)
    if is_first and deployment.candidate.under_test.kind == "elevenlabs":
        # The prompt would join the hosted settings as they are now, not as they passed.
        refuse_if_changed(deployment.candidate.under_test)
    if block := deployment.candidate.standing_blocks().last():
        raise InputError(
            f"{block} has since blocked this candidate. Check that no earlier attempt got through."
        )


def _update_elevenlabs(deployment: Deployment) -> None:
    with elevenlabs_client(deployment.agent) as client:
        _settle_branch(client, deployment)
        live = replace_prompt(
            client,
            deployment.destination["agent_id"],
            branch_id=deployment.destination.get("branch_id"),
            old=deployment.prompt_before,
            new=deployment.prompt_after,
            description=_title(deployment),
        )
    deployment.version = (live.version_id or "")[:MAX_NAME_LENGTH]
    _go_live(deployment, timezone.now())


def _settle_branch(client: ElevenLabs, deployment: Deployment) -> None:
    """The main branch of the first attempt, to which later ones and the rollback keep."""
    agent_id, branch_id = map(deployment.destination.get, ("agent_id", "branch_id"))
    if not (branch_id := branch_id or read_prompt(client, agent_id).branch_id):
        return
    deployment.destination["branch_id"] = branch_id
    branches = read_branches(client, agent_id)
    if (branch := branches.get(branch_id)) is None:
        raise InputError(f"ElevenLabs no longer lists the branch {deployment.branch or branch_id}.")
    # Where no branch has a share, no split was ever made.
    is_split = any(each.current_live_percentage for each in branches.values())
    deployment.branch = branch.name[:MAX_NAME_LENGTH]
    deployment.traffic_share = (branch.current_live_percentage or 0) / 100 if is_split else None
    if deployment.traffic_share == 0 and not deployment.reverts_id:
        raise InputError(
            f"The branch {branch.name} takes no calls, so no caller would hear this prompt. "
            "Give it traffic at ElevenLabs, and try again."
        )


def _pull_request(deployment: Deployment) -> PullRequest:
    with github_file(deployment.agent, deployment.destination) as file:
        if deployment.pull_request:
            return file.pull_request(deployment.pull_request)
        # With its time, since two installations can share a repository.
        branch = f"callqa/{deployment.created_at:%Y%m%d-%H%M%S}-{deployment.pk}"
        proposal = Proposal(branch, _title(deployment), _body(deployment), deployment.prompt_after)
        if deployment.reverts:
            return file.propose_revert(deployment.reverts.pull_request or 0, proposal)
        return file.propose(proposal, replacing=deployment.prompt_before)


def _follow(deployment: Deployment, pull: PullRequest) -> None:
    deployment.pull_request, deployment.pull_request_url = pull.number, str(pull.html_url)
    if pull.merged_at:
        _go_live(deployment, pull.merged_at)
    elif pull.state == "closed":
        _move(deployment, State.FAILED, problem="Its pull request was closed without merging.")
    else:
        _move(deployment, State.AWAITING_MERGE)


@transaction.atomic
def _go_live(deployment: Deployment, at: datetime) -> None:
    deployment.live_at = at
    _move(deployment, State.LIVE, problem=follow_deployment(deployment))


@transaction.atomic
def _move(deployment: Deployment, state: str, *, problem: str = "") -> None:
    is_news = state != deployment.state
    deployment.state, deployment.problem = state, problem
    deployment.save()
    if is_news:
        record_step(deployment, state, None)
    if is_news and deployment.reverts:
        outcome = {
            State.LIVE.value: "has been rolled back",
            State.AWAITING_MERGE.value: "has a revert pull request, which a person must merge",
        }.get(state, "could not be rolled back, and needs a person")
        raise_alert(
            agent=deployment.agent,
            kind=Topic.REGRESSED_FIX,
            key=f"rollback:{deployment.pk}:{state}",
            text=f"{deployment.reverts} {outcome}.",
            path=deployment.get_absolute_url(),
        )


def _title(deployment: Deployment) -> str:
    if deployment.reverts_id:
        return f"Revert callqa deployment {deployment.reverts_id}"
    return f"Update the prompt (callqa deployment {deployment.pk})"


def _body(deployment: Deployment) -> str:
    """Links, not findings or people's notes: more people can read a repository than the calls."""
    what = (
        f"This takes back #{deployment.reverts.pull_request}."
        if deployment.reverts
        else f"This prompt passed gate run {deployment.gate_run_id}."
    )
    return f"{what}\n\nDetails in callqa: {site_address()}{deployment.get_absolute_url()}"
