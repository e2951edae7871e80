from django.urls import path

from qa.web.connections import backfills, deliveries, providers, views

app_name = "connections"
urlpatterns = [
    path("", views.index, name="index"),
    path("status/", views.live_status, name="status"),
    path("mistranscribed/", views.mistranscribed, name="mistranscribed"),
    path("senders/<str:sender>/", views.sender_page, name="sender"),
    path("senders/<str:sender>/secret/", views.save_secret, name="save_secret"),
    path("senders/<str:sender>/secret/remove/", views.forget_secret, name="remove_secret"),
    path("senders/<str:sender>/refusals/clear/", views.forget_refusals, name="clear_refusals"),
    path("models/<str:kind>/", providers.provider_page, name="provider"),
    path("elevenlabs/key/", backfills.link, name="link"),
    path("elevenlabs/key/remove/", backfills.remove_key, name="remove_key"),
    path("backfills/", backfills.start, name="start_backfill"),
    path("backfills/schedule/", backfills.schedule, name="schedule_backfill"),
    path("backfills/<int:pk>/resume/", backfills.resume, name="resume_backfill"),
    path("backfills/<int:pk>/stop/", backfills.stop, name="stop_backfill"),
    path("deliveries/", deliveries.delivery_list, name="deliveries"),
    path("deliveries/replay/", deliveries.replay_unreadable, name="replay_unreadable"),
    path("deliveries/read-again/", deliveries.read_again, name="read_again"),
    path("deliveries/<int:pk>/", deliveries.delivery_detail, name="delivery"),
    path("deliveries/<int:pk>/replay/", deliveries.replay, name="replay"),
    path("deliveries/<int:pk>/discard/", deliveries.discard, name="discard"),
]
