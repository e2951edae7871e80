from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from qa.accounts.models import Role
from qa.alerts.models import Channel
from qa.alerts.watches import watch_view
from qa.web.access import Request, acts_on
from qa.web.fields import whole_number
from qa.web.way_back import list_url
from qa.worklists import saved_views
from qa.worklists.models import SavedView


def get_view(request: Request, pk: int) -> SavedView:
    return get_object_or_404(SavedView.objects.open_to(request.user), pk=pk)


@require_safe
def index(request: Request) -> HttpResponse:
    views = SavedView.objects.listed_for(request.user)
    if request.user.is_admin:
        views |= SavedView.objects.filter(watch__isnull=False)
    context = {
        "section": "calls",
        "views": [
            (view, saved_views.filter_of(view.query, request.user).is_valid())
            for view in views.select_related("owner", "agent", "watch")
        ],
        "channels": Channel.objects.all() if request.user.is_admin else (),
    }
    return render(request, "worklists/index.html", context)


@require_safe
def open_view(request: Request, pk: int) -> HttpResponse:
    return redirect(list_url(get_view(request, pk).query))


@require_POST
def save(request: Request) -> HttpResponse:
    view = saved_views.save_view(
        name=request.POST.get("name", ""),
        query=request.GET.urlencode(),
        is_shared="is_shared" in request.POST,
        user=request.user,
    )
    messages.success(request, f"Saved as “{view}”.")
    return redirect(list_url(view.query))


@acts_on(get_view)
def change(request: Request, view: SavedView) -> HttpResponse:
    saved_views.change_view(
        view=view,
        name=request.POST.get("name", ""),
        is_shared="is_shared" in request.POST,
        user=request.user,
    )
    messages.success(request, "Saved.")
    return redirect("worklists:index")


@acts_on(get_view)
def delete(request: Request, view: SavedView) -> HttpResponse:
    saved_views.delete_view(view=view, user=request.user)
    messages.success(request, "The view is deleted. Its calls are untouched.")
    return redirect("worklists:index")


@acts_on(get_view, Role.ADMIN)
def alert(request: Request, view: SavedView) -> HttpResponse:
    chosen = whole_number(request.POST, "channel")
    channel = get_object_or_404(Channel, pk=chosen) if chosen else None
    watch_view(view=view, channel=channel, user=request.user)
    messages.success(request, f"{channel or 'Nobody'} will hear of new calls in “{view}”.")
    return redirect("worklists:index")
