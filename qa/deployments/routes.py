"""An agent's settings for deploying, and the clients that they lead to."""

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.forms.models import model_to_dict

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role
from qa.agents.elevenlabs import elevenlabs_client
from qa.agents.judges import agent_model
from qa.agents.models import Agent
from qa.agents.secrets import ELEVENLABS_KEY, get_secret, set_secret
from qa.deployments.models import Automation
from qa.deployments.passes import baseline_to_edit
from scoring.errors import InputError
from scoring.vendors.elevenlabs_prompt import read_prompt
from scoring.vendors.github import GitHubFile

GITHUB_TOKEN = "github_token"


def automation_of(agent: Agent) -> Automation:
    """Unsaved, with everything off, until an admin has chosen."""
    return Automation.objects.filter(agent=agent).first() or Automation(agent_id=agent.pk)


@transaction.atomic
def save_automation(*, automation: Automation, github_token: str = "", user: User) -> None:
    """A blank `github_token` keeps the one that is saved."""
    require_role(user, Role.ADMIN)
    try:
        automation.full_clean()
    except ValidationError as error:
        raise InputError(" ".join(error.messages)) from error
    if github_token:
        set_secret(agent=automation.agent, name=GITHUB_TOKEN, value=github_token, user=user)
    if automation.route:
        destination_of(automation)
    if automation.drafts_weekly:
        if obstacle := agent_model(automation.agent).obstacle:
            raise InputError(obstacle)
        baseline_to_edit(automation.agent)
    automation.save()
    chosen = model_to_dict(automation, exclude=["id", "agent"])
    record_event(user=user, action="automation.saved", subject=automation.agent.slug, **chosen)


def destination_of(automation: Automation) -> dict[str, str]:
    """Kept with each deployment, so that its rollback goes to the same place."""
    agent = automation.agent
    if automation.route == Automation.Route.ELEVENLABS:
        if not (agent.elevenlabs_agent_id and get_secret(agent, ELEVENLABS_KEY)):
            raise InputError("Save the ElevenLabs agent's id and key on the Connections page.")
        return {"agent_id": agent.elevenlabs_agent_id}
    if automation.route == Automation.Route.GITHUB:
        _github_token(agent)
        return {
            "repository": automation.github_repository,
            "base": automation.github_branch,
            "path": automation.github_path,
        }
    raise InputError("callqa does not deploy this agent. An admin can turn that on in Settings.")


def github_file(agent: Agent, destination: dict[str, str]) -> GitHubFile:
    return GitHubFile(_github_token(agent), settings.CALLQA_GITHUB_URL, **destination)


def live_prompt(automation: Automation) -> str:
    destination = destination_of(automation)
    if automation.route == Automation.Route.GITHUB:
        with github_file(automation.agent, destination) as file:
            return file.read()
    with elevenlabs_client(automation.agent) as client:
        return read_prompt(client, destination["agent_id"]).text


def _github_token(agent: Agent) -> str:
    if not (token := get_secret(agent, GITHUB_TOKEN)):
        raise InputError(f"{agent} has no GitHub token. Save one in Settings, under Deployment.")
    return token
