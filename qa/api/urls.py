from django.urls import URLPattern, URLResolver, path, re_path

from qa.api import index

app_name = "api"
urlpatterns: list[URLPattern | URLResolver] = [
    path("", index.reference, name="reference"),
    path("schema/", index.schema, name="schema"),
    re_path("", index.no_such_route),
]
