from django.urls import re_path

from qa.web.webhooks.views import webhook

app_name = "webhooks"
urlpatterns = [
    re_path(r"^(?P<provider>\w+)/(?P<slug>[-\w]+)/$", webhook, name="receive"),
    # A redirect would lose the body, so an address pasted without its last slash works too.
    re_path(r"^(?P<provider>\w+)/(?P<slug>[-\w]+)$", webhook),
]
