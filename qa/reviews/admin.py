from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from qa.accounts.admin import ReadOnlyAdmin
from qa.accounts.models import Role
from qa.accounts.services import require_role
from qa.reviews.models import Review


@admin.register(Review)
class ReviewAdmin(ReadOnlyAdmin):
    list_display = ["call", "reviewer", "score", "created_at", "undone_at"]
    list_filter = ["reviewer"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Review]:
        return Review.objects.open_to(require_role(request.user, Role.ADMIN))
