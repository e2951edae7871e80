from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from qa.accounts.models import Role
from qa.agents.models import Agent
from qa.ingest.models import Upload
from qa.ingest.previews import preview_of
from qa.ingest.uploads import (
    MAX_UPLOAD_MB,
    accept_uploads,
    discard_upload,
    held_uploads,
    release_uploads,
    retry_upload,
)
from qa.web.access import Request, acts_on, current_agent, role_required
from qa.web.fields import PercentField
from qa.web.forms import showing_refusals
from qa.web.paging import keyset_page


class _FilesInput(forms.FileInput):
    allow_multiple_selected = True


class _FilesField(forms.FileField):
    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        clean_one = super().clean
        return [clean_one(file, initial) for file in data or [None]]


class UploadForm(forms.Form):
    call_files = _FilesField(
        label="Files",
        widget=_FilesInput({"data-max-megabytes": MAX_UPLOAD_MB}),
        # An empty file is reported with the others' problems, and does not hold them back.
        allow_empty_file=True,
        error_messages={"required": "Choose at least one file."},
        help_text="Recordings or a zip of them, exports from your voice platform, chat logs, "
        "traces, transcripts, captions or spreadsheets. "
        f"Up to 100 files and {MAX_UPLOAD_MB} MB at a time.",
    )
    agent = forms.ModelChoiceField(Agent.objects.all(), to_field_name="slug", empty_label=None)
    agent_channel = forms.TypedChoiceField(
        label="The agent’s channel, in recordings that have two",
        choices=[("", "Not sure"), (1, "First (left)"), (2, "Second (right)")],
        coerce=int,
        empty_value=None,
        required=False,
        help_text="If you are not sure, the first is taken. "
        "If that proves wrong, upload the same files again and choose the second.",
    )
    audit_rate = PercentField(
        label="Audit rate for these calls (%)",
        required=False,
        help_text="The share drawn for blind audit. If blank: the agent's own rate. "
        "A high one gets the judge measured sooner.",
    )
    hold = forms.BooleanField(
        label="Show me the first call before importing",
        required=False,
        initial=True,
        help_text="Recordings are not held back, since they take a while to transcribe.",
    )


@role_required(Role.ADMIN)
def upload(request: Request) -> HttpResponse:
    if request.method == "POST":
        form = UploadForm(request.POST, request.FILES)
        if form.is_valid():
            with showing_refusals(form, "call_files"):
                files = form.cleaned_data.pop("call_files")
                uploads = accept_uploads(files=files, user=request.user, **form.cleaned_data)
                return _on_to(next((one for one in uploads if one.status == one.Status.HELD), None))
    else:
        form = UploadForm(initial={"agent": current_agent(request).slug})
    page = keyset_page(Upload.objects.select_related("agent", "user"), "-pk", request.GET)
    return render(request, "calls/upload.html", {"form": form, "page": page})


@role_required(Role.ADMIN)
def upload_preview(request: Request, pk: int) -> HttpResponse:
    found = get_object_or_404(Upload.objects.select_related("agent"), pk=pk)
    if found.status != Upload.Status.HELD:
        return _on_to(None)
    others = held_uploads().filter(user=found.user_id, agent=found.agent).exclude(pk=pk)
    agent_speaker = (request.POST or request.GET).get("agent_speaker", "")
    if request.method == "POST":
        if (action := request.POST.get("action")) == "discard":
            discard_upload(upload=found, user=request.user)
            messages.success(request, f"{found.name} is discarded.")
        else:
            release_uploads(uploads=[found], user=request.user, agent_speaker=agent_speaker)
        if action == "import_all":
            # Each recording numbers its speakers afresh, so the choice is not carried over.
            release_uploads(uploads=list(others), user=request.user)
        return _on_to(others.first())
    preview = preview_of(found, agent_speaker)
    context = {
        "upload": found,
        "preview": preview,
        "call": preview.call,
        "agent_speaker": agent_speaker,
        "rubric": found.agent.current_rubric().rubric,
        "others": others.count(),
    }
    return render(request, "calls/upload_preview.html", context)


def _on_to(held: Upload | None) -> HttpResponse:
    if held:
        return redirect("calls:upload_preview", held.pk)
    return redirect(reverse("calls:upload", fragment="history"))


@role_required(Role.ADMIN)
def upload_progress(request: Request, pk: int) -> HttpResponse:
    found = get_object_or_404(Upload.objects.select_related("agent", "user"), pk=pk)
    return render(request, "calls/upload_line.html", {"upload": found, "is_open": True})


@acts_on(Upload, Role.ADMIN)
def upload_again(request: Request, failed: Upload) -> HttpResponse:
    retry_upload(upload=failed, user=request.user)
    return _on_to(None)
