from django.urls import path

from qa.web.calibration import labels

app_name = "calibration"
urlpatterns = [
    path("promote/<int:pk>/", labels.promote, name="promote"),
]
