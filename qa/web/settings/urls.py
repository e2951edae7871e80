from django.urls import path

from qa.web.settings import agents, audit_log, deployment, jobs, judge_trial, privacy, users

app_name = "settings"
urlpatterns = [
    path("", agents.index, name="index"),
    path("agents/<slug:slug>/", agents.edit, name="agent"),
    path("agents/<slug:slug>/try/", judge_trial.start, name="try_judge"),
    path("trials/<int:pk>/", judge_trial.panel, name="judge_trial"),
    path("users/", users.index, name="users"),
    path("users/<int:pk>/role/", users.change_role, name="user_role"),
    path("users/<int:pk>/agents/", users.limit, name="user_agents"),
    path("users/<int:pk>/unlink/", users.unlink, name="user_unlink"),
    path("users/<int:pk>/active/", users.set_active, name="user_active"),
    path("users/<int:pk>/link/", users.password_link, name="user_link"),
    path("deployment/", deployment.edit, name="deployment"),
    path("deployment/check/", deployment.check, name="check_deployment"),
    path("privacy/", privacy.index, name="privacy"),
    path("privacy/clean/", privacy.clean, name="clean"),
    path("privacy/erase/", privacy.erase, name="erase"),
    path("jobs/", jobs.index, name="jobs"),
    path("jobs/<int:pk>/", jobs.change, name="job"),
    path("audit-log/", audit_log.index, name="audit_log"),
]
