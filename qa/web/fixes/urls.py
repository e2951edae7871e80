from django.urls import path

from qa.web.fixes import calculator, fix_urls, follow_ups, views

app_name = "fixes"
urlpatterns = [
    path("", views.ranked_list, name="list"),
    path("bookings/", views.bookings, name="bookings"),
    path("patterns/<int:pk>/", views.pattern_detail, name="pattern"),
    path("calculator/", calculator.calculator, name="calculator"),
    path("follow-ups/", follow_ups.follow_up_list, name="follow_ups"),
    path("follow-ups/<int:pk>/contacted/", follow_ups.contacted, name="contacted"),
    path("follow-ups/<int:pk>/reopen/", follow_ups.reopen, name="reopen"),
    *fix_urls.urlpatterns,
]
