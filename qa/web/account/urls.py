from django.urls import path

from qa.web.account import views

app_name = "account"
urlpatterns = [
    path("", views.AccountView.as_view(), name="index"),
    path("password/<uidb64>/<token>/", views.SetPasswordView.as_view(), name="set_password"),
]
