from django.contrib import admin
from django.urls import include, path

from qa.api.monitoring import Metrics
from qa.hosting.health import healthz, server_error

admin.autodiscover()
handler500 = server_error
urlpatterns = [
    path("admin/", admin.site.urls),
    path("api/v1/", include("qa.api.urls")),
    path("healthz", healthz, name="healthz"),
    path("metrics", Metrics.as_view(), name="metrics"),
    path("", include("qa.web.urls")),
]
