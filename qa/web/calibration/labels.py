"""Gold labels: promoting, listing and retracting them."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from qa.accounts.models import Role
from qa.gold.labels import promote_review
from qa.reviews.models import Review
from qa.web.access import Request, role_required


@require_POST
@role_required(Role.REVIEWER)
def promote(request: Request, pk: int) -> HttpResponse:
    """Answers htmx with a badge to put in the button's place, and a form with its `next` page."""
    review = get_object_or_404(Review, pk=pk)
    promote_review(review=review, user=request.user)
    if request.htmx:
        return HttpResponse('<span class="badge good" role="status">Gold</span>')
    messages.success(request, f"The review of {review.call} is now gold.")
    page = request.POST.get("next", "")
    is_ours = url_has_allowed_host_and_scheme(page, request.get_host())
    return redirect(page if is_ours and page.startswith("/") else review.call)
