"""The routes of fixes and deployments, in the `fixes` namespace."""

from django.urls import path

from qa.web.fixes import deployments, fix, fix_actions

urlpatterns = [
    path("tracked/", fix.tracked, name="tracked"),
    path("patterns/<int:pk>/start/", fix_actions.start, name="start"),
    path("<int:pk>/", fix.detail, name="fix"),
    path("<int:pk>/calls/", fix.counted, name="counted"),
    path("<int:pk>/edit/", fix_actions.edit, name="edit"),
    path("<int:pk>/prompt/", fix_actions.edit_prompt, name="edit_prompt"),
    path("<int:pk>/draft/", fix_actions.draft, name="draft"),
    path("<int:pk>/candidate/", fix_actions.choose, name="choose"),
    path("<int:pk>/gate/", fix_actions.gate, name="gate"),
    path("<int:pk>/deploy/", fix_actions.deploy, name="deploy"),
    path("<int:pk>/deployed/", fix_actions.include, name="include"),
    path("<int:pk>/count-again/", fix_actions.count_again, name="count_again"),
    path("<int:pk>/close/", fix_actions.close, name="close"),
    path("<int:pk>/resume/", fix_actions.resume, name="resume"),
    path("deployments/", deployments.deployment_list, name="deployments"),
    path("deployments/record/", deployments.record, name="record"),
    path("deployments/<int:pk>/", deployments.detail, name="deployment"),
    path("deployments/<int:pk>/correct/", deployments.correct, name="correct"),
    path("deployments/<int:pk>/remove/", deployments.remove, name="remove"),
    path("deployments/<int:pk>/roll-back/", deployments.roll_back, name="roll_back"),
    path("deployments/<int:pk>/try-again/", deployments.try_again, name="try_again"),
    path("deployments/<int:pk>/discard/", deployments.discard, name="discard"),
]
