from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from qa.accounts.tokens import MAX_NAME_LENGTH, create_token, revoke_token
from qa.web.access import Request


class TokenForm(forms.Form):
    name = forms.CharField(
        max_length=MAX_NAME_LENGTH, help_text="What will use it, such as “Booking service”."
    )


@never_cache
def token_list(request: Request) -> HttpResponse:
    form, secret = TokenForm(request.POST if request.method == "POST" else None), None
    if form.is_valid():
        # Shown at once, not after a redirect: that would mean keeping it in the session.
        secret = create_token(user=request.user, name=form.cleaned_data["name"], by=request.user)
        form = TokenForm()
    context = {"form": form, "secret": secret, "tokens": request.user.tokens.all()}
    return render(request, "account/tokens.html", context)


@require_POST
def revoke(request: Request, pk: int) -> HttpResponse:
    token = get_object_or_404(request.user.tokens, pk=pk)
    revoke_token(token=token, by=request.user)
    messages.success(request, f"“{token.name}” no longer works.")
    return redirect("account:tokens")
