from django.urls import path

from qa.web.review import actions, views

app_name = "review"
urlpatterns = [
    path("", views.next_call, name="next"),
    path("queue/", views.queue_list, name="queue"),
    path("skipped/", actions.bring_back_skipped, name="bring_back"),
    path("<int:pk>/", views.queued_call, name="call"),
    path("<int:pk>/ahead/", views.call_ahead, name="ahead"),
    path("<int:pk>/audit/", actions.audit, name="audit"),
    path("<int:pk>/flag/", actions.flag, name="flag"),
    path("<int:pk>/hold/", actions.hold, name="hold"),
    path("<int:pk>/preview/", actions.preview, name="preview"),
    path("<int:pk>/reveal/", actions.reveal, name="reveal"),
    path("<int:pk>/save/", actions.save, name="save"),
    path("<int:pk>/skip/", actions.skip, name="skip"),
    path("<int:pk>/undo/<int:review_pk>/", actions.undo, name="undo"),
    path("<int:pk>/withdraw/<int:ruling_pk>/", actions.withdraw, name="withdraw"),
]
