"""The records of calibration, to read. They are made on the checklist, which holds the rules."""

from django.contrib import admin
from django.urls import reverse
from django.utils.html import format_html

from qa.accounts.admin import BlindAdmin, ReadOnlyAdmin
from qa.agents.models import Acceptance, JudgeVersion, Limit, Waiver
from qa.gold.models import FrozenLook, GoldLabel


class RecordAdmin(ReadOnlyAdmin):
    change_list_template = "calibration/admin_list.html"

    @admin.display(description="Checklist")
    def checklist(self, record: JudgeVersion | Acceptance | Waiver | FrozenLook) -> str:
        judge = record.pk if isinstance(record, JudgeVersion) else record.judge_id
        url = reverse("calibration:acceptance", query={"judge": judge})
        return format_html('<a href="{}">Open the checklist</a>', url)


@admin.register(JudgeVersion)
class JudgeVersionAdmin(RecordAdmin):
    list_display = ["version", "agent", "model", "accepted_at", "accepted_until", "checklist"]
    list_filter = ["agent"]
    exclude = ["examples"]
    readonly_fields = ["checklist"]


@admin.register(Acceptance)
class AcceptanceAdmin(RecordAdmin):
    list_display = ["created_at", "judge", "action", "author", "checklist"]
    list_select_related = ["judge", "author"]
    list_filter = ["action"]
    readonly_fields = ["checklist"]


@admin.register(Waiver)
class WaiverAdmin(RecordAdmin):
    list_display = ["criterion", "judge", "reason", "expires_at", "ended_at", "author", "checklist"]
    list_select_related = ["judge", "author"]
    readonly_fields = ["checklist"]


@admin.register(Limit)
class LimitAdmin(RecordAdmin):
    list_display = ["created_at", "agent", "criterion", "false_pass", "precision", "author"]


@admin.register(FrozenLook)
class FrozenLookAdmin(RecordAdmin):
    list_display = ["created_at", "judge", "criterion", "evidence", "failures", "checklist"]


@admin.register(GoldLabel)
class GoldLabelAdmin(BlindAdmin, RecordAdmin):
    list_display = ["call", "criterion", "label", "evidence", "origin", "created_at", "ended_at"]
    list_filter = ["evidence", "origin", "label"]
