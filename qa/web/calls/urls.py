from django.urls import path

from qa.web.calls import uploads, views

app_name = "calls"
urlpatterns = [
    path("", views.call_list, name="list"),
    path("export/", views.export, name="export"),
    path("conflicts/", views.conflict_list, name="conflicts"),
    path("conflicts/<int:pk>/", views.settle_conflict, name="settle"),
    path("upload/", uploads.upload, name="upload"),
    path("upload/<int:pk>/", uploads.upload_progress, name="upload_progress"),
    path("upload/<int:pk>/again/", uploads.upload_again, name="upload_again"),
]
