from django.contrib import admin

from qa.accounts.admin import BlindAdmin
from qa.reviews.models import Review


@admin.register(Review)
class ReviewAdmin(BlindAdmin):
    list_display = ["call", "reviewer", "score", "created_at", "undone_at"]
    list_filter = ["reviewer"]
