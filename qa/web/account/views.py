from typing import Any

from django.contrib import messages
from django.contrib.auth.views import PasswordChangeView, PasswordResetConfirmView
from django.http import HttpResponse
from django.urls import reverse_lazy

from qa.accounts.links import link_tokens
from qa.accounts.team import password_was_set


class AccountView(PasswordChangeView):
    template_name = "account/index.html"
    success_url = reverse_lazy("account:index")

    def form_valid(self, form: Any) -> HttpResponse:
        response = super().form_valid(form)
        password_was_set(form.user)
        messages.success(
            self.request, "Your password is changed, and other devices are logged out."
        )
        return response


class SetPasswordView(PasswordResetConfirmView):
    """Where an invitation or a reset link leads."""

    template_name = "account/set_password.html"
    success_url = "/"
    token_generator = link_tokens
    post_reset_login = True
    post_reset_login_backend = "django.contrib.auth.backends.ModelBackend"

    def get_user(self, uidb64: str) -> Any:
        user = super().get_user(uidb64)
        return user if user and user.is_active else None

    def form_valid(self, form: Any) -> HttpResponse:
        response = super().form_valid(form)
        password_was_set(form.user)
        return response
