import subprocess

from qa.hosting.postgres_programs import programs
from tests.support.processes import Installation

# What `post_migrate` adds, and the time at which each migration ran.
ROWS_LEFT_OUT = "(agents_agent|agents_rubricversion|auth_permission|django_*)"


def client(installation, program, *arguments, **options):
    address = " ".join(f"{name}='{value}'" for name, value in installation.database_address.items())
    command = [programs() / program, f"--dbname={address}", *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def contents(installation):
    """PostgreSQL spells some conditions another way once it has read its own dump of them."""
    options = [f"--exclude-table-data={ROWS_LEFT_OUT}*", "--restrict-key=same"]
    dump = client(installation, "pg_dump", *options, "--clean")
    client(installation, "psql", "--set=ON_ERROR_STOP=1", "--single-transaction", input=dump)
    applied = installation.sql("SELECT app, name FROM django_migrations ORDER BY app, name")
    return client(installation, "pg_dump", *options).splitlines(), applied


def test_a_first_start_makes_the_database_that_the_migrations_would(installation, tmp_path):
    migrated = Installation(tmp_path / "migrated")
    with installation.postgres.running(), migrated.postgres.running():
        installation.run("clearsessions")
        migrated.run("migrate", "--skip-checks")

        assert installation.sql("SELECT slug FROM agents_agent") == [("default",)]
        assert contents(installation) == contents(migrated), "Run `make schema`."
