from django.urls import path

from qa.web.review import actions, comments, team, views

app_name = "review"
urlpatterns = [
    path("", views.next_call, name="next"),
    path("queue/", views.queue_list, name="queue"),
    path("skipped/", actions.bring_back_skipped, name="bring_back"),
    path("team/", team.index, name="team"),
    path("team/rules/", team.save_rule, name="save_rule"),
    path("team/rules/<int:pk>/remove/", team.remove_rule, name="remove_rule"),
    path("assign/", team.assign_list, name="assign_list"),
    path("<int:pk>/", views.queued_call, name="call"),
    path("<int:pk>/ahead/", views.call_ahead, name="ahead"),
    path("<int:pk>/assign/", team.assign_call, name="assign"),
    path("<int:pk>/comments/", comments.add, name="add_comment"),
    path("<int:pk>/comments/new/", comments.form, name="new_comment"),
    path("<int:pk>/comments/<int:comment_pk>/", comments.form, name="comment_form"),
    path("<int:pk>/comments/<int:comment_pk>/edit/", comments.edit, name="edit_comment"),
    path("<int:pk>/comments/<int:comment_pk>/delete/", comments.delete, name="delete_comment"),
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
