"""Each way of connecting to PostgreSQL, as PostgreSQL sees it, and each way of being refused."""

import secrets

from checks import expect
from cluster import Machine, eventually
from postgres import Postgres


def check_connections(machine: Machine, postgres: Postgres) -> None:
    database = f"connections_{secrets.token_hex(4)}"
    postgres.sql(f"CREATE DATABASE {database} OWNER stepwatch")
    root, other = (f"sslrootcert={postgres.folder / name}.crt" for name in ["root", "other"])
    identity = f"sslcert={postgres.folder}/client.crt&sslkey={postgres.folder}/client.key"
    full = f"sslmode=verify-full&{root}"

    def address(
        query: str,
        role: str = "stepwatch",
        password: str = postgres.password,
        host: str = "127.0.0.1",
        name: str = database,
    ) -> str:
        login = f"{role}:{password}" if password else role
        return f"postgres://{login}@{host}:{postgres.port}/{name}?hostaddr=127.0.0.1&{query}"

    def connects(what: str, url: str, expected: str, **variables: str) -> None:
        """`expected` is whether it is encrypted, and the name in the client's certificate."""
        name = f"check_{secrets.token_hex(4)}"
        query = (
            "SELECT DISTINCT ssl, client_dn FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) "
            f"WHERE application_name = '{name}'"
        )
        url += f"&application_name={name}&schema={name}"
        with machine.given(STEPWATCH_DB=url, **variables).serving(name) as server:
            expect(what, [server.api("/projects")["items"], postgres.sql(query)], [[], expected])

    def is_refused(what: str, url: str, reason: str) -> None:
        """By a command, and by a server, which must not wait for what will not mend itself."""
        for command in [["incidents"], ["serve", "--listen=127.0.0.1:0"]]:
            with machine.start(*command, f"--db={url}") as process:
                try:
                    eventually(f"`{command[0]}` ends at {what}", lambda: process.poll() is not None)
                finally:
                    process.kill()
                said = "".join(process.communicate())
            found = [process.returncode, reason if reason in said else said, postgres.password in said]
            expect("    with the reason, and no password", found, [2, reason, False])

    connects("verify-full", address(full), "t|")
    connects("verify-ca takes another name", address(f"sslmode=verify-ca&{root}", host="localhost"), "t|")
    connects("require needs no root", address("sslmode=require"), "t|")
    connects("without a mode, TLS is preferred", address(""), "t|")
    connects("disable", address("sslmode=disable", role="plain"), "f|")
    certified = address(f"{full}&{identity}", role="certified", password="")
    connects("a client's certificate", certified, "t|/CN=certified")
    variables = {"PGPASSWORD": postgres.password, "PGSSLMODE": "disable"}
    connects("libpq's variables", address("", role="plain", password=""), "f|", **variables)

    for mode in ["verify-full", "verify-ca", "require"]:
        is_refused(f"another root with {mode}", address(f"sslmode={mode}&{other}"), "no trusted authority")
    is_refused("the system's roots", address("sslmode=verify-full"), "no trusted authority")
    is_refused("another name", address(full, host="localhost"), 'not valid for name "localhost"')
    is_refused("a missing root", address("sslmode=verify-full&sslrootcert=gone.crt"), "gone.crt")
    is_refused("no client's certificate", address(full, role="certified"), "client certificate")
    is_refused("disable where TLS is needed", address("sslmode=disable"), "no encryption")
    wrong = address(full, password=f"{postgres.password}x")
    is_refused("a wrong password", wrong, "password authentication failed")
    in_query = address(f"{full}&password={postgres.password}x", password="")
    is_refused("a wrong password in the query", in_query, "password authentication failed")
    is_refused("a password with a bare @", address(full, password=f"x@{postgres.password}"), "%40")
    is_refused("no password", address(full, password=""), "password missing")
    is_refused("a missing database", address(full, name="gone"), 'database "gone" does not exist')
