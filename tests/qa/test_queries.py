from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction

from qa.accounts.models import Role
from qa.agents.fence import fenced
from qa.calls.models import Call
from qa.queries import counts, prepared, prepared_counts
from qa.reviews.audits import lock_call
from tests.support.calls import booking, store


def test_a_query_is_built_once_and_users_text_stays_a_value(agent):
    built, odd = [], "50%s' --"

    @prepared
    def named(*, name):
        built.append(name)
        return Call.objects.filter(external_id=name).exclude(caller__endswith="%s'%")

    calls = [store(booking("plain")), store(booking(odd))]
    for _ in range(3):
        assert [named(name=name) for name in ("plain", odd, "other")] == [calls[:1], calls[1:], []]
    assert len(built) == 1


def test_a_query_that_was_built_for_one_role_or_fence_serves_no_other(agent, new_agent, viewer):
    @prepared
    def blindness(user, *, pks):
        return Call.objects.with_blindness(user).filter(pk__in=pks).values_list("is_blind")

    @prepared_counts
    def totals():
        return [Call.objects.all(), Call.objects.none()]

    pks = [store(booking(), audit=True).pk]
    assert (blindness(viewer, pks=pks), blindness(viewer, pks=[]), totals()) == (
        [(False,)],
        [],
        [1, 0],
    )
    with fenced([new_agent.pk]):
        assert (blindness(viewer, pks=pks), totals(), counts([Call.objects.all()])) == (
            [],
            [0, 0],
            [0],
        )
    viewer.role = Role.REVIEWER
    assert blindness(viewer, pks=pks) == [(True,)]


def test_threads_that_share_a_query_each_get_their_own_rows(transactional_db, agent):
    @prepared
    def named(*, name):
        return Call.objects.select_related("agent").filter(external_id=name)

    def ask(name):
        try:
            return {call.external_id for _ in range(50) for call in named(name=name)}
        finally:
            connection.close()

    names = [store(booking(name)).external_id for name in "abc"]
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(ask, names)) == [{name} for name in names]


def test_a_lock_outside_a_transaction_is_refused(transactional_db, agent):
    call = store(booking())
    with transaction.atomic():
        assert lock_call(call) == call
    with pytest.raises(transaction.TransactionManagementError):
        lock_call(call)
