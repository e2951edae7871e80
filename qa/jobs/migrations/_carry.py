from django.db import migrations


def carry_over(kind: str, queue: str, rows: str) -> migrations.RunSQL:
    """A job for each of `rows`, which selects its arguments, due time and failures so far."""
    return migrations.RunSQL(
        "INSERT INTO jobs_job (kind, queue, args, due_at, state, is_parallel, attempts, failures,"
        f" problem, done, total, created_at) SELECT '{kind}', '{queue}', to_jsonb(args), due_at,"
        f" 'waiting', false, 0, failures, '', 0, 0, now()"
        f" FROM ({rows}) AS work (args, due_at, failures)",
        migrations.RunSQL.noop,
    )
