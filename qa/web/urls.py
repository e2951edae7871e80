from django.contrib.auth.views import LoginView, LogoutView
from django.urls import URLPattern, URLResolver, include, path

from qa.web.account import oidc
from qa.web.review.comments import mentions

urlpatterns: list[URLPattern | URLResolver] = [
    path("login/", LoginView.as_view(), name="login"),
    path("login/oidc/", oidc.start, name="oidc_start"),
    path("login/oidc/done/", oidc.done, name="oidc_done"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("", include("qa.web.overview.urls")),
    path("fixes/", include("qa.web.fixes.urls")),
    path("calls/", include("qa.web.calls.urls")),
    path("views/", include("qa.web.worklists.urls")),
    path("mentions/", mentions, name="mentions"),
    path("calibration/", include("qa.web.calibration.urls")),
    path("releases/", include("qa.web.releases.urls")),
    path("review/", include("qa.web.review.urls")),
    path("scenarios/", include("qa.web.scenarios.urls")),
    path("rubric/", include("qa.web.rubric.urls")),
    path("settings/alerts/", include("qa.web.alerts.urls")),
    path("settings/", include("qa.web.settings.urls")),
    path("webhooks/", include("qa.web.webhooks.urls")),
    path("connections/", include("qa.web.connections.urls")),
    path("calls/<int:pk>/recording/", include("qa.web.recordings.urls")),
    path("account/", include("qa.web.account.urls")),
]
