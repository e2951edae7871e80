from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.forms import UsernameField
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from qa.accounts import team
from qa.accounts.models import Role, User
from qa.addresses import public_url
from qa.agents.models import Agent
from qa.web.access import Request, acts_on, role_required
from scoring.errors import InputError

_LINK = "password link"
"""The session key that carries a new link to the page, which shows it once."""


class LimitForm(forms.Form):
    agent_ids = forms.TypedMultipleChoiceField(
        label="Only these agents",
        coerce=int,
        choices=lambda: Agent.objects.values_list("pk", "name"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="For a client. With none ticked, they see every agent.",
    )


class InviteForm(LimitForm):
    field_order = ["username", "email", "role"]

    username = UsernameField(max_length=150, validators=[User.username_validator])
    email = forms.EmailField(label="Email (optional)", max_length=254, required=False)
    role = forms.ChoiceField(
        choices=Role.choices,
        initial=Role.REVIEWER,
        help_text=User._meta.get_field("role").help_text,
    )


@never_cache
@role_required(Role.ADMIN)
def index(request: Request) -> HttpResponse:
    form = InviteForm(request.POST or None)
    if form.is_valid():
        try:
            return _show_link(request, team.invite(by=request.user, **form.cleaned_data))
        except InputError as error:
            is_taken = User.objects.filter(username__iexact=form.cleaned_data["username"]).exists()
            form.add_error("username" if is_taken else None, str(error))
    context = {
        "people": User.objects.order_by("-is_active", "username"),
        "agents": Agent.objects.only("name"),
        "roles": Role.choices,
        "form": form,
        "link": request.session.pop(_LINK, None),
        "link_days": settings.PASSWORD_RESET_TIMEOUT // (24 * 3600),
    }
    return render(request, "settings/users.html", context)


@acts_on(User, Role.ADMIN)
def password_link(request: Request, user: User) -> HttpResponse:
    return _show_link(request, user)


@acts_on(User, Role.ADMIN)
def change_role(request: Request, user: User) -> HttpResponse:
    team.change_role(by=request.user, user=user, role=request.POST.get("role", ""))
    messages.success(request, f"{user} now has the {user.role} role.")
    return _back(request, user)


@acts_on(User, Role.ADMIN)
def limit(request: Request, user: User) -> HttpResponse:
    form = LimitForm(request.POST)
    if not form.is_valid():
        raise InputError("Choose among the agents that are listed.")
    team.limit_user(by=request.user, user=user, **form.cleaned_data)
    names = Agent.objects.filter(pk__in=user.agent_ids or ()).values_list("name", flat=True)
    seen = f"only {', '.join(names)}" if names else "every agent"
    messages.success(request, f"{user} now sees {seen}.")
    return redirect("settings:users")


@acts_on(User, Role.ADMIN)
def set_active(request: Request, user: User) -> HttpResponse:
    team.set_active(by=request.user, user=user, is_active="activate" in request.POST)
    messages.success(request, f"{user} can {'' if user.is_active else 'no longer '}log in.")
    return _back(request, user)


@acts_on(User, Role.ADMIN)
def unlink(request: Request, user: User) -> HttpResponse:
    team.unlink(by=request.user, user=user)
    messages.success(request, f"{user} will be matched by email again at their next login.")
    return redirect("settings:users")


def _back(request: Request, changed: User) -> HttpResponse:
    has_stepped_down = changed == request.user and not changed.is_admin
    return redirect("calls:list" if has_stepped_down else "settings:users")


def _show_link(request: Request, user: User) -> HttpResponse:
    path = reverse("account:set_password", args=team.password_token(by=request.user, user=user))
    request.session[_LINK] = {
        "username": user.username,
        "url": public_url(request, path),
        "email": user.email,
    }
    return redirect("settings:users")
