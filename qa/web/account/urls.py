from django.urls import path

from qa.web.account import tokens, views

app_name = "account"
urlpatterns = [
    path("", views.AccountView.as_view(), name="index"),
    path("tokens/", tokens.token_list, name="tokens"),
    path("tokens/<int:pk>/revoke/", tokens.revoke, name="revoke_token"),
    path("password/<uidb64>/<token>/", views.SetPasswordView.as_view(), name="set_password"),
]
