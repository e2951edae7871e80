"""What an idle `callqa serve` costs: python -m benchmarks.idle PID DATA_DIR [SECONDS]"""

import sys
import time
from pathlib import Path

import psutil
import psycopg

from qa.hosting.postgres import EmbeddedPostgres


def main(pid: str, data_dir: str, seconds: str = "60") -> None:
    database, server = EmbeddedPostgres(Path(data_dir)), psutil.Process(int(pid))
    postgres = psutil.Process(database.pid)

    def read() -> list[float]:
        address = {"host": str(database.host), "user": "callqa", "dbname": "postgres"}
        with psycopg.connect(**address) as connection:  # type: ignore[arg-type]
            ((commits,),) = connection.execute("SELECT sum(xact_commit) FROM pg_stat_database")
        groups = [server], server.children(recursive=True), [postgres, *postgres.children()]
        return [*(sum(sum(each.cpu_times()[:2]) for each in group) for group in groups), commits]

    before = read()
    time.sleep(float(seconds))
    web, worker, stored, commits = (now - then for now, then in zip(read(), before, strict=True))
    print(f"CPU seconds: server {web:.2f}, worker {worker:.2f}, PostgreSQL {stored:.2f}")
    print(f"Commits: {commits}")


if __name__ == "__main__":
    main(*sys.argv[1:])
