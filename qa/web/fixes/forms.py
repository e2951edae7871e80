from datetime import datetime
from typing import Any

from django import forms
from django.db.models import Q, QuerySet
from django.forms import model_to_dict

from qa.accounts.models import User
from qa.agents.models import Agent
from qa.deployments.models import Automation, Deployment
from qa.fixes.models import Fix
from qa.releases.models import Candidate
from qa.web.fields import LONGEST_PROMPT
from scoring.call import MAX_NAME_LENGTH

RECENT = 20


class FixForm(forms.Form):
    title = forms.CharField(max_length=200)
    hypothesis = forms.CharField(
        max_length=2000,
        widget=forms.Textarea({"rows": 4}),
        help_text="What you think causes it, and what change would stop it.",
    )

    def __init__(self, agent: Agent, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        owners = User.objects.reviewers_of(agent.pk)
        self.fields["owner"] = forms.ModelChoiceField(owners, empty_label=None)


class PromptForm(forms.Form):
    prompt = forms.CharField(
        max_length=LONGEST_PROMPT, strip=False, widget=forms.Textarea({"rows": 26, "class": "code"})
    )


class CandidateForm(forms.Form):
    def __init__(self, agent: Agent, *args: Any) -> None:
        super().__init__(*args)
        recent = Candidate.objects.filter(agent=agent).order_by("-pk")[:RECENT]
        self.fields["candidate"] = forms.ModelChoiceField(
            Candidate.objects.filter(pk__in=recent).select_related("under_test").order_by("-pk"),
            label="Or use a candidate made elsewhere",
            empty_label="Choose one",
        )


class RecordForm(forms.Form):
    version = forms.CharField(
        max_length=MAX_NAME_LENGTH,
        required=False,
        help_text="As its calls will name it. If blank, the next new version seen.",
    )
    live_at = forms.DateTimeField(
        label="Went live (UTC)",
        required=False,
        widget=forms.DateTimeInput({"type": "datetime-local"}),
        help_text="If blank, now.",
    )
    note = forms.CharField(max_length=200, required=False)

    def __init__(self, agent: Agent, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.offer(Fix.objects.filter(agent=agent, deployment=None, closed_at=None))

    def offer(self, fixes: QuerySet[Fix]) -> None:
        self.fields["fixes"] = forms.ModelMultipleChoiceField(
            fixes,
            required=False,
            label="Fixes that went out",
            widget=forms.CheckboxSelectMultiple if fixes.exists() else forms.MultipleHiddenInput,
        )


class CorrectionForm(RecordForm):
    live_at = forms.DateTimeField(
        label="Went live (UTC)",
        widget=forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M"),
    )

    def __init__(self, deployment: Deployment, *args: Any) -> None:
        initial = model_to_dict(deployment, ["version", "live_at", "note"])
        own = deployment.fixes.all()
        super().__init__(deployment.agent, *args, initial=initial | {"fixes": own})
        in_hand = Q(agent=deployment.agent, deployment=None, closed_at=None)
        choices = Fix.objects.filter(in_hand | Q(deployment=deployment))
        self.offer(choices.none() if deployment.reverts_id else choices)

    def clean_live_at(self) -> datetime:
        """The field shows no seconds, and leaving it alone must not move the time."""
        typed: datetime = self.cleaned_data["live_at"]
        was: datetime = self.initial["live_at"]
        return was if was.replace(second=0, microsecond=0) == typed else typed


class IncludeForm(forms.Form):
    def __init__(self, agent: Agent, *args: Any) -> None:
        super().__init__(*args)
        live = Deployment.objects.filter(agent=agent, reverts=None).exclude(live_at=None)
        self.fields["deployment"] = forms.ModelChoiceField(
            live.filter(pk__in=live.order_by("-live_at")[:RECENT]).order_by("-live_at"),
            label="It went out earlier, with",
            empty_label="Choose a deployment",
        )


class AutomationForm(forms.ModelForm):  # type: ignore[type-arg]
    github_token = forms.CharField(
        label="GitHub token",
        required=False,
        widget=forms.PasswordInput({"autocomplete": "off"}),
        help_text="Needs write access to the repository's contents and pull requests.",
    )

    class Meta:
        model = Automation
        fields = [
            *("route", "github_repository", "github_branch", "github_path"),
            *("deploys", "rolls_back", "drafts_weekly", "owner"),
        ]

    def __init__(self, data: Any, instance: Automation) -> None:
        super().__init__(data, instance=instance)
        owners = User.objects.reviewers_of(instance.agent_id)
        self.fields["owner"] = forms.ModelChoiceField(
            owners, empty_label=None, label="Owner of the fixes it opens"
        )
