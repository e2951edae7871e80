from django.urls import path

from qa.web.calls import fields, uploads, views
from qa.web.review.views import call_detail

app_name = "calls"
urlpatterns = [
    path("", views.call_list, name="list"),
    path("<int:pk>/", call_detail, name="detail"),
    path("fields/", fields.panel, name="fields"),
    path("export/", views.export, name="export"),
    path("conflicts/", views.conflict_list, name="conflicts"),
    path("conflicts/<int:pk>/", views.settle_conflict, name="settle"),
    path("upload/", uploads.upload, name="upload"),
    path("upload/<int:pk>/", uploads.upload_progress, name="upload_progress"),
    path("upload/<int:pk>/preview/", uploads.upload_preview, name="upload_preview"),
    path("upload/<int:pk>/again/", uploads.upload_again, name="upload_again"),
]
