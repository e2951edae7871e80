from django.contrib import admin
from django.http import HttpRequest

from qa.accounts.admin import ReadOnlyAdmin
from qa.calls.models import Call

SUMMARY = ("external_id", "agent", "kind", "arrived_at", "drawn_for_audit")


@admin.register(Call)
class CallAdmin(ReadOnlyAdmin):
    """No verdict is shown here, since admins audit calls blind too."""

    list_display = SUMMARY
    fields = [*SUMMARY, "started_at", "duration_s", "agent_version", "audit_probability"]
    list_filter = ["agent", "kind"]
    search_fields = ["external_id__exact"]
    show_full_result_count = False

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        """Django would otherwise filter by any column that the address names, such as the score."""
        return lookup in ("agent__id__exact", "kind__exact")
