import pytest

from qa.accounts.models import Role, User

PASSWORD = "correct-horse-9"


def make_user(username, role=Role.REVIEWER):
    return User.objects.create_user(username, f"{username}@example.com", PASSWORD, role=role)


@pytest.fixture
def admin(db):
    return make_user("admin", Role.ADMIN)


@pytest.fixture
def reviewer(db):
    return make_user("reviewer", Role.REVIEWER)


@pytest.fixture
def viewer(db):
    return make_user("viewer", Role.VIEWER)
