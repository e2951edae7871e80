"""The token in a link that sets a password."""

from typing import Any

from django.contrib.auth.tokens import PasswordResetTokenGenerator


class LinkTokens(PasswordResetTokenGenerator):
    """Django's are void once used, or after a login. A newer link or a deactivation ends ours."""

    def _make_hash_value(self, user: Any, timestamp: int) -> str:
        moments = filter(None, (user.link_made_at, user.deactivated_at))
        ours = "".join(str(moment.timestamp()) for moment in moments)
        return super()._make_hash_value(user, timestamp) + ours


link_tokens = LinkTokens()
