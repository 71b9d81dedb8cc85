#!/usr/bin/env python3
"""A real PostgreSQL on 127.0.0.1, Debian's, with TLS, for as long as a check needs it.

    scripts/postgres.py cargo test --workspace --test store -- --include-ignored

runs a command with STEPWATCH_TEST_POSTGRES set to the address of an empty database. Add `&schema=NAME` to it
for each store. Other scripts use `with running_postgres() as postgres`, and give `postgres.new_database()`
to --db. STEPWATCH_POSTGRES names a folder with `initdb`, `postgres` and `psql`, in place of installing them.
"""

import os
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from ports import reserved_port

# Recovery from a crash first flushes every file, which is slow on some disks.
START_SECONDS = 600
# Debian's package makes this account. The server refuses to run as root.
ACCOUNT = "postgres" if os.geteuid() == 0 else None
# None is a superuser. `tester` sends its password as it is, since SCRAM is slow in an unoptimised build.
ROLES = ("stepwatch", "tester", "plain", "certified")
ACCESS = """\
host      all postgres  127.0.0.1/32 scram-sha-256
hostssl   all stepwatch 127.0.0.1/32 scram-sha-256
hostssl   all tester    127.0.0.1/32 password
hostnossl all plain     127.0.0.1/32 scram-sha-256
hostssl   all certified 127.0.0.1/32 cert
"""


def install() -> Path:
    if given := os.environ.get("STEPWATCH_POSTGRES"):
        return Path(given).resolve()

    def installed() -> list[Path]:
        programs = Path("/usr/lib/postgresql").glob("*/bin/initdb")
        return sorted((it.parent for it in programs), key=lambda it: float(it.parent.name))

    if not installed():
        if os.geteuid() != 0:
            sys.exit("Install Debian's postgresql, or set STEPWATCH_POSTGRES to a folder of its programs.")
        environment = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
        for arguments in (["update"], ["install", "--no-install-recommends", "postgresql", "openssl"]):
            subprocess.run(["apt-get", "-qq", *arguments], env=environment, check=True)
    return installed()[-1]


class Postgres:
    """Its folder also has `root.crt`, which signed `server.crt` and `client.crt`, and `other.crt`."""

    def __init__(self, folder: Path, settings: dict[str, str]) -> None:
        self.programs, self.folder, self.port = install(), folder, reserved_port()
        self.password = secrets.token_hex()
        self.settings = {
            "listen_addresses": "127.0.0.1",
            "port": str(self.port),
            "unix_socket_directories": "",
            "hba_file": str(folder / "access.conf"),
            "ssl": "on",
            "ssl_cert_file": str(folder / "server.crt"),
            "ssl_key_file": str(folder / "server.key"),
            "ssl_ca_file": str(folder / "root.crt"),
            **settings,
        }
        self.server: subprocess.Popen[bytes] | None = None

    def url(self, database: str, role: str = "stepwatch") -> str:
        tls = f"sslmode=verify-full&sslrootcert={quote(str(self.folder / 'root.crt'))}"
        return f"postgres://{role}:{self.password}@127.0.0.1:{self.port}/{database}?{tls}"

    def new_database(self, role: str = "stepwatch") -> str:
        """The address of an empty one."""
        name = f"store_{secrets.token_hex(4)}"
        self.sql(f"CREATE DATABASE {name} OWNER stepwatch")
        return self.url(name, role)

    def sql(self, statement: str, url: str | None = None) -> str:
        """What psql prints, without headings. Without an address it is the superuser that asks."""
        done = self._psql(statement, url)
        if done.returncode != 0:
            sys.exit(f"psql failed:\n{done.stderr}")
        return done.stdout.strip()

    @contextmanager
    def frozen(self, table: str, url: str) -> Iterator[None]:
        """Meanwhile the table can be read, and whoever would write to it waits."""
        command = [str(self.programs / "psql"), "-XAtq", "--set=ON_ERROR_STOP=on", url]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as psql:
            assert psql.stdin and psql.stdout
            print(f"BEGIN; LOCK {table} IN EXCLUSIVE MODE; SELECT 1;", file=psql.stdin, flush=True)
            if not psql.stdout.readline():
                sys.exit(f"psql did not lock {table}")
            yield

    def waiting(self) -> int:
        """How many connections wait for a lock."""
        return int(self.sql("SELECT count(*) FROM pg_locks WHERE NOT granted"))

    def start(self) -> None:
        """Returns once it takes connections."""
        options = [f"--{name}={value}" for name, value in self.settings.items()]
        command = [str(self.programs / "postgres"), "-D", "data", *options]
        with (self.folder / "log").open("ab") as log:
            self.server = subprocess.Popen(command, cwd=self.folder, user=ACCOUNT, stdout=log, stderr=log)
        deadline = time.monotonic() + START_SECONDS
        while self._psql("SELECT 1", None).returncode != 0:
            if self.server.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"PostgreSQL did not start:\n{(self.folder / 'log').read_text()}")
            time.sleep(0.1)

    def stop(self, *, crash: bool = False) -> None:
        """A crash writes nothing more, so the next start recovers from the log."""
        if self.server is not None:
            self.server.send_signal(signal.SIGQUIT if crash else signal.SIGINT)
            self.server.wait()
            self.server = None

    def restart(self, *, crash: bool = False) -> None:
        self.stop(crash=crash)
        self.start()

    def create(self) -> None:
        (self.folder / "access.conf").write_text(ACCESS)
        (self.folder / "password").write_text(self.password)
        if ACCOUNT:
            shutil.chown(self.folder, ACCOUNT)
        self._certify("root", "root")
        self._certify("other", "other")
        signed = ["-CA=root.crt", "-CAkey=root.key", "-addext=basicConstraints=CA:FALSE"]
        self._certify("server", "server", *signed, "-addext=subjectAltName=IP:127.0.0.1")
        self._certify("client", "certified", *signed)
        # A language's order of text, as most servers have, and not that of bytes.
        locale = ["--encoding=UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en"]
        login = ["--username=postgres", "--pwfile=password", "--auth=scram-sha-256"]
        self._run(str(self.programs / "initdb"), "--pgdata=data", "--no-sync", *login, *locale)
        self.start()
        for role in ROLES:
            membership = "" if role == ROLES[0] else f"IN ROLE {ROLES[0]}"
            self.sql(f"CREATE ROLE {role} LOGIN PASSWORD '{self.password}' {membership}")

    def _certify(self, file: str, name: str, *options: str) -> None:
        key = ["-newkey=ec", "-pkeyopt=ec_paramgen_curve:P-256", "-nodes", f"-keyout={file}.key"]
        self._run("openssl", "req", "-x509", *key, f"-subj=/CN={name}", f"-out={file}.crt", *options)

    def _run(self, *command: str) -> None:
        done = subprocess.run(command, cwd=self.folder, user=ACCOUNT, capture_output=True, text=True)
        if done.returncode != 0:
            sys.exit(f"{command[0]} failed:\n{done.stdout}{done.stderr}")

    def _psql(self, statement: str, url: str | None) -> subprocess.CompletedProcess[str]:
        url = url or f"postgres://postgres:{self.password}@127.0.0.1:{self.port}/postgres"
        command = [str(self.programs / "psql"), "-XAtq", f"--command={statement}", url]
        return subprocess.run(command, capture_output=True, text=True)


@contextmanager
def running_postgres(**settings: str) -> Iterator[Postgres]:
    """It has PostgreSQL's default settings, except those given. All of its data goes when it stops."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        postgres = Postgres(Path(folder), settings)
        try:
            postgres.create()
            yield postgres
        finally:
            postgres.stop(crash=True)


def main() -> int:
    if len(sys.argv) < 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    with running_postgres(fsync="off", max_connections="300") as postgres:
        environment = {**os.environ, "STEPWATCH_TEST_POSTGRES": postgres.new_database("tester")}
        return subprocess.run(sys.argv[1:], env=environment).returncode


if __name__ == "__main__":
    sys.exit(main())
