from django.urls import path

from qa.web.recordings import corrections, views

app_name = "recordings"
urlpatterns = [
    path("", views.audio, name="audio"),
    path("player/", views.player, name="player"),
    path("waveform/", views.waveform, name="waveform"),
    path("fetch/", views.fetch, name="fetch"),
    path("upload/", views.upload, name="upload"),
    path("tag/", views.tag, name="tag"),
    path("transcript/", corrections.transcript, name="transcript"),
    path("swap/", corrections.swap, name="swap"),
]
