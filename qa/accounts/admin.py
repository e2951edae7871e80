from typing import Any

from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group
from django.http import HttpRequest

from qa.accounts.models import AuditEvent, Role, User
from qa.accounts.services import record_event, require_role

admin.site.site_header = admin.site.site_title = "callqa admin"
admin.site.unregister(Group)  # Roles take their place.


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin):  # type: ignore[type-arg]
    list_display = ["username", "email", "role", "is_active", "last_login"]
    list_filter = ["role", "is_active"]
    fieldsets = [
        (None, {"fields": ["username", "password", "first_name", "last_name", "email"]}),
        ("Access", {"fields": ["role", "is_active"]}),
    ]
    add_fieldsets = [(None, {"fields": ["username", "email", "role", "password1", "password2"]})]

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        """Admins cannot demote themselves, so one always remains."""
        return ["role", "is_active"] if obj == request.user else []

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        """Users are deactivated instead: reviews and the audit log name them."""
        return False

    def log_addition(self, request: HttpRequest, obj: User, message: Any) -> Any:
        self._record(request, "added user", obj)
        return super().log_addition(request, obj, message)

    def log_change(self, request: HttpRequest, obj: User, message: Any) -> Any:
        self._record(request, "changed user", obj)
        return super().log_change(request, obj, message)

    def _record(self, request: HttpRequest, action: str, user: User) -> None:
        by = require_role(request.user, Role.ADMIN)
        record_event(
            user=by, action=action, subject=str(user), role=user.role, active=user.is_active
        )


class ReadOnlyAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """For records that only services may write."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class BlindAdmin(ReadOnlyAdmin):
    """For records that tell a verdict, since admins audit calls blind too."""

    def get_queryset(self, request: HttpRequest) -> Any:
        return self.model.objects.open_to(require_role(request.user, Role.ADMIN))


@admin.register(AuditEvent)
class AuditEventAdmin(ReadOnlyAdmin):
    list_display = ["created_at", "user", "action", "subject"]
    list_filter = ["action", "user"]
    list_select_related = ["user"]
    search_fields = ["subject"]
