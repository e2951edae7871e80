from django.urls import path

from qa.web.overview import topics, views

app_name = "overview"
urlpatterns = [
    path("", views.index, name="index"),
    path("topics/<int:pk>/scenario/", topics.draft_scenario, name="topic_scenario"),
]
