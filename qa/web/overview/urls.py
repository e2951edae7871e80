from django.urls import path

from qa.web.overview import views

app_name = "overview"
urlpatterns = [path("", views.index, name="index")]
