from django.urls import path

from qa.web.alerts import views

app_name = "alerts"
urlpatterns = [
    path("", views.index, name="index"),
    path("channels/<int:pk>/", views.edit, name="channel"),
    path("channels/<int:pk>/test/", views.test, name="test"),
    path("channels/<int:pk>/digest/", views.digest, name="digest"),
    path("channels/<int:pk>/remove/", views.remove, name="remove"),
    path("messages/<int:pk>/retry/", views.retry, name="retry"),
]
