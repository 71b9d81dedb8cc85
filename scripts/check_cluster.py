#!/usr/bin/env python3
"""Several servers, workers and clients on a real PostgreSQL with TLS, with a real Gitea and real git."""

import argparse
import tempfile
import time
from contextlib import ExitStack
from functools import cache
from pathlib import Path

from cluster import Machine
from cluster_connections import check_connections
from cluster_copy import check_copy
from cluster_forge import check_silent_forge
from cluster_jobs import check_jobs
from cluster_outages import check_outages
from gitea import running_gitea
from postgres import running_postgres

PARTS = ["connections", "jobs", "outages", "forge", "copy"]
# With these, a crash loses the last ten seconds of any client that does not ask for better.
CARELESS = {"synchronous_commit": "off", "wal_writer_delay": "10s", "wal_writer_flush_after": "1GB"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stepwatch", type=Path, help="the program")
    parser.add_argument("--only", choices=PARTS, action="append", help="run this part alone (repeatable)")
    arguments = parser.parse_args()
    with ExitStack() as stack:
        scratch = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        postgres = stack.enter_context(running_postgres(fsync="on", **CARELESS))
        gitea = cache(lambda: stack.enter_context(running_gitea()))
        for part in arguments.only or PARTS:
            machine, start = (
                Machine(arguments.stepwatch.resolve(), Path(scratch)).within(part),
                time.monotonic(),
            )
            match part:
                case "connections":
                    check_connections(machine, postgres)
                case "jobs":
                    check_jobs(machine, postgres, gitea())
                case "outages":
                    check_outages(machine, postgres)
                case "forge":
                    check_silent_forge(machine, postgres)
                case "copy":
                    check_copy(machine, postgres, gitea())
            print(f"--  {part}: {time.monotonic() - start:.0f} s", flush=True)


if __name__ == "__main__":
    main()
