"""Who is asking, and about which agent."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from django.db.models import Exists, Model, OuterRef, QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST
from django_htmx.middleware import HtmxDetails

from qa.accounts.models import Role, User
from qa.accounts.services import require_role
from qa.agents.models import Agent
from qa.calls.models import Call
from qa.queries import prepared

M = TypeVar("M", bound=Model)
P = ParamSpec("P")
R = TypeVar("R", bound=HttpResponseBase)


class Request(HttpRequest):
    """A request as the middleware hands it to a page: logged in."""

    user: User
    htmx: HtmxDetails


def role_required(
    role: str,
) -> Callable[[Callable[Concatenate[Request, P], R]], Callable[Concatenate[Request, P], R]]:
    def decorate(
        view: Callable[Concatenate[Request, P], R],
    ) -> Callable[Concatenate[Request, P], R]:
        @wraps(view)
        def guarded(request: Request, /, *args: P.args, **kwargs: P.kwargs) -> R:
            require_role(request.user, role)
            return view(request, *args, **kwargs)

        return guarded

    return decorate


def current_agent(request: HttpRequest) -> Agent:
    """The agent in `?agent=`, else the one last chosen, else the oldest that has calls."""
    if slug := request.GET.get("agent"):
        agent = get_object_or_404(Agent, slug=slug.replace("\0", ""))
        if request.session.get("agent") != agent.pk:
            request.session["agent"] = agent.pk
        return agent
    has_calls = Exists(Call.objects.sealed().filter(agent=OuterRef("pk")))
    agents = list(Agent.objects.order_by(has_calls.desc(), "pk"))
    return next((agent for agent in agents if agent.pk == request.session.get("agent")), agents[0])


def get_call(request: Request, pk: int) -> Call:
    """Sealed, if it is blind to this user."""
    return only(_call(request.user, pk=pk))


def only(rows: list[M]) -> M:
    if not rows:
        raise Http404
    return rows[0]


@prepared
def _call(user: User, *, pk: int) -> QuerySet[Call]:
    return Call.objects.with_blindness(user).select_related("agent").filter(pk=pk)


def acts_on(
    find: type[M] | QuerySet[M] | Callable[[Request, int], M], role: str = Role.VIEWER
) -> Callable[
    [Callable[[Request, M], HttpResponse | None]], Callable[[Request, int], HttpResponse]
]:
    """A POST about the row in the address. A view that returns nothing goes to that row's page."""

    def decorate(view: Callable[[Request, M], HttpResponse | None]) -> Any:
        @wraps(view)
        def act(request: Request, pk: int) -> HttpResponse:
            if isinstance(find, type | QuerySet):
                row = get_object_or_404(find, pk=pk)
            else:
                row = find(request, pk)
            return view(request, row) or redirect(cast(Any, row))

        return require_POST(role_required(role)(act))

    return decorate


def acts_on_agent(
    role: str,
) -> Callable[[Callable[Concatenate[Request, Agent, P], R]], Callable[Concatenate[Request, P], R]]:
    """A POST about the current agent."""

    def decorate(view: Callable[Concatenate[Request, Agent, P], R]) -> Any:
        @wraps(view)
        def act(request: Request, /, *args: P.args, **kwargs: P.kwargs) -> R:
            return view(request, current_agent(request), *args, **kwargs)

        return require_POST(role_required(role)(act))

    return decorate
