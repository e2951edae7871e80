from typing import Any, ClassVar

from django.contrib.auth import models as auth
from django.contrib.postgres.fields import ArrayField
from django.core.exceptions import ValidationError
from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.utils import timezone

from qa.rows import Dated


class Role(models.TextChoices):
    """Each role may do all that the ones before it may."""

    VIEWER = "viewer"
    REVIEWER = "reviewer"
    ADMIN = "admin"


NO_LIMITED_ADMIN = "An admin runs the whole installation, so cannot be limited to some agents."
_RANKS = {role: rank for rank, role in enumerate(Role.values)}
_DERIVED = {"role": ("is_staff", "is_superuser", "agent_ids"), "is_active": ("deactivated_at",)}
"""The fields of a user that `save` sets from another."""


class UserManager(auth.UserManager["User"]):
    def create_superuser(
        self, username: str, email: str | None = None, password: str | None = None, **fields: Any
    ) -> "User":
        return super().create_superuser(username, email, password, **fields | {"role": Role.ADMIN})

    def of_agent(self, agent_id: int) -> models.QuerySet["User"]:
        """The active users who may see this agent. Offer no others: clients must not meet."""
        may_see = models.Q(agent_ids=None) | models.Q(agent_ids__contains=[agent_id])
        return self.filter(may_see, is_active=True)

    def reviewers_of(self, agent_id: int) -> models.QuerySet["User"]:
        return self.of_agent(agent_id).exclude(role=Role.VIEWER)


class User(auth.AbstractUser):
    role = models.CharField(
        max_length=10,
        choices=Role,
        default=Role.VIEWER,
        help_text="Viewers read, reviewers also label calls, and admins change everything.",
    )
    # On the row, so that the limit costs a request no query. qa.agents.fence enforces it.
    agent_ids = ArrayField(
        models.BigIntegerField(),
        null=True,
        editable=False,
        help_text="The only agents that they may see. Empty: every agent.",
    )
    oidc_issuer = models.TextField(default="", db_default="", editable=False)
    oidc_subject = models.TextField(default="", db_default="", editable=False)
    has_new_mentions = models.BooleanField(default=False, db_default=False, editable=False)
    # Sessions and password links are signed with these, so a later moment ends them.
    deactivated_at = models.DateTimeField(null=True, editable=False)
    link_made_at = models.DateTimeField(null=True, editable=False)

    objects: ClassVar[UserManager] = UserManager()

    class Meta:
        ordering = ["username"]
        constraints = [
            models.CheckConstraint(
                name="user_role_known", condition=models.Q(role__in=Role.values)
            ),
            models.UniqueConstraint(
                name="user_identity_unique",
                fields=["oidc_issuer", "oidc_subject"],
                condition=~models.Q(oidc_subject=""),
            ),
            models.CheckConstraint(
                name="user_limit_possible",
                condition=models.Q(agent_ids=None)
                | models.Q(agent_ids__len__gt=0) & ~models.Q(role=Role.ADMIN),
            ),
        ]

    def clean(self) -> None:
        super().clean()
        if self.role == Role.ADMIN and self.agent_ids:
            raise ValidationError({"role": NO_LIMITED_ADMIN})

    def save(self, **options: Any) -> None:
        # The role is the one source of rights; Django's admin site reads these two flags.
        self.is_staff = self.is_superuser = self.role == Role.ADMIN
        if self.role == Role.ADMIN:
            self.agent_ids = None
        if not self.is_active:
            self.deactivated_at = timezone.now()
        if fields := options.get("update_fields"):
            options["update_fields"] = set(fields).union(*(_DERIVED.get(f, ()) for f in fields))
        super().save(**options)
        if not self.is_active:
            self.tokens.all().delete()

    def get_session_auth_hash(self) -> str:
        since = str(self.deactivated_at.timestamp()) if self.deactivated_at else ""
        return super().get_session_auth_hash() + since

    def has_role(self, role: str) -> bool:
        return self.is_active and _RANKS[self.role] >= _RANKS[role]

    def may_see(self, agent_id: int) -> bool:
        return self.agent_ids is None or agent_id in self.agent_ids

    @property
    def has_joined(self) -> bool:
        return self.has_usable_password() or bool(self.oidc_subject)

    @property
    def can_review(self) -> bool:
        return self.has_role(Role.REVIEWER)

    @property
    def is_admin(self) -> bool:
        return self.has_role(Role.ADMIN)


class Token(Dated):
    """Lets a program use the API as its user. Only a hash of the secret is kept."""

    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    last_characters = models.CharField(max_length=4, help_text="To tell one token from another.")
    last_used_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name


class AuditEvent(models.Model):
    """Who did what. A database trigger refuses to change or delete a row."""

    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    user = models.ForeignKey(
        User,
        null=True,
        blank=True,
        on_delete=models.PROTECT,
        related_name="audit_events",
        help_text="Empty for a command or a scheduled task.",
    )
    action = models.CharField(max_length=100, db_index=True)
    subject = models.TextField()
    details = models.JSONField(default=dict, blank=True, encoder=DjangoJSONEncoder)

    class Meta:
        ordering = ["-created_at", "-id"]

    def __str__(self) -> str:
        return f"{self.action}: {self.subject}"
