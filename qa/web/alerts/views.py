from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from qa.accounts.models import Role
from qa.addresses import site_address
from qa.agents.models import Agent
from qa.alerts import channels
from qa.alerts.models import Channel, Message, Topic
from qa.alerts.outbox import channels_with_problems
from qa.mail import NO_MAIL_SERVER
from qa.web.access import Request, acts_on, role_required
from qa.web.forms import showing_refusals
from qa.web.paging import keyset_page


class ChannelForm(forms.Form):
    address = forms.CharField(
        label="Email address or webhook address",
        max_length=1000,
        required=False,
        help_text="A webhook is one that takes Slack's format. Its address is not shown again.",
        widget=forms.TextInput({"autocomplete": "off", "spellcheck": "false"}),
    )
    agent = forms.ModelChoiceField(
        Agent.objects.all(), label="About", required=False, empty_label="Every agent"
    )
    topics = forms.MultipleChoiceField(
        label="Send",
        choices=Topic.choices,
        initial=Topic.values,
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )


@role_required(Role.ADMIN)
def index(request: Request) -> HttpResponse:
    form = ChannelForm(request.POST if request.method == "POST" else None)
    if _save(request, form):
        messages.success(request, "Added. Send a test to see that it arrives.")
        return redirect("alerts:index")
    only_failed = request.GET.get("show") == "failed"
    history = Message.objects.select_related("channel")
    if only_failed:
        history = history.filter(sent_at=None).exclude(problem="")
    context = {
        "form": form,
        "channels": [
            (channel, _topics(channel))
            for channel in channels_with_problems().select_related("agent")
        ],
        "page": keyset_page(history, "-pk", request.GET, size=20),
        "only_failed": only_failed,
    }
    return _show(request, "alerts/index.html", context)


@role_required(Role.ADMIN)
def edit(request: Request, pk: int) -> HttpResponse:
    channel = get_object_or_404(Channel, pk=pk)
    initial = {"topics": channel.topics, "agent": channel.agent_id}
    form = ChannelForm(request.POST if request.method == "POST" else None, initial=initial)
    form.fields["address"].help_text = f"Leave it empty to keep {channel}."
    if _save(request, form, channel):
        messages.success(request, "Saved.")
        return redirect("alerts:index")
    return _show(request, "alerts/channel.html", {"form": form, "channel": channel})


@acts_on(Channel, Role.ADMIN)
def remove(request: Request, channel: Channel) -> HttpResponse:
    channels.remove_channel(channel=channel, user=request.user)
    messages.success(request, "Removed.")
    return redirect("alerts:index")


@acts_on(Channel, Role.ADMIN)
def test(request: Request, channel: Channel) -> HttpResponse:
    return _report(request, channels.send_test(channel=channel, user=request.user))


@acts_on(Channel, Role.ADMIN)
def digest(request: Request, channel: Channel) -> HttpResponse:
    return _report(request, channels.send_digest(channel=channel, user=request.user))


@acts_on(Message, Role.ADMIN)
def retry(request: Request, message: Message) -> HttpResponse:
    return _report(request, channels.send_again(message=message, user=request.user))


def _save(request: Request, form: ChannelForm, channel: Channel | None = None) -> bool:
    if not form.is_valid():
        return False
    site = site_address(request)
    with showing_refusals(form):
        channels.save_channel(channel=channel, site=site, user=request.user, **form.cleaned_data)
    return not form.errors


def _report(request: Request, message: Message) -> HttpResponse:
    if message.sent_at:
        messages.success(request, f"Sent to {message.channel}.")
    else:
        messages.error(request, f"Not sent to {message.channel}. {message.problem}")
    return redirect("alerts:index")


def _topics(channel: Channel) -> str:
    if len(channel.topics) == len(Topic):
        return "Every alert, and the weekly digest"
    return " · ".join(str(Topic(topic).label) for topic in channel.topics)


def _show(request: Request, template: str, context: dict[str, Any]) -> HttpResponse:
    mail_problem = "" if settings.CALLQA_EMAIL_ENABLED else NO_MAIL_SERVER
    return render(request, template, context | {"section": "settings", "no_mail": mail_problem})
