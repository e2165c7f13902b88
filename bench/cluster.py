"""A throwaway cluster of the server that PG_CONFIG names, and connections to it."""
import os
import pwd
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

SETTINGS = {"listen_addresses": "", "shared_buffers": "1GB", "max_wal_size": "16GB", "autovacuum": "off",
            "checkpoint_timeout": "1h", "client_min_messages": "warning", "timezone": "UTC", "jit": "off"}


def server_path(option: str) -> Path:
    return Path(subprocess.check_output([os.environ.get("PG_CONFIG", "pg_config"), option], text=True).strip())


def is_installed(extension: str) -> bool:
    return (server_path("--sharedir") / "extension" / f"{extension}.control").exists()


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


class Connection:
    """One psql process, kept open so that no timing includes connecting."""

    END = "-- end of result --"

    def __init__(self, command: list[str]) -> None:
        self._psql = subprocess.Popen([*command, "--quiet", "--no-align", "--tuples-only"],
                                      stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")

    def sql(self, statements: str) -> str:
        assert self._psql.stdin and self._psql.stdout
        print(f"{statements};\n\\echo {self.END}", file=self._psql.stdin, flush=True)
        lines: list[str] = []
        for line in self._psql.stdout:
            if line.rstrip() == self.END:
                return "".join(lines).strip()
            lines.append(line)
        raise SystemExit(f"this failed: {statements[:300]}")

    def close(self) -> None:
        self._psql.terminate()
        self._psql.wait()


class Cluster:
    """`directory` holds its socket, its data and the files that it loads."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.psql = [str(server_path("--bindir") / "psql"), "--no-psqlrc", "--set=ON_ERROR_STOP=1",
                     f"host={directory} port=5432 user=postgres dbname=postgres client_encoding=UTF8"]
        self._connection = Connection(self.psql)

    def sql(self, statements: str) -> str:
        return self._connection.sql(statements)

    def connect(self) -> closing[Connection]:
        return closing(Connection(self.psql))

    def close(self) -> None:
        self._connection.close()


@contextmanager
def temporary_cluster(**settings: str) -> Iterator[Cluster]:
    # The server refuses to run as root.
    owner = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="fixedwidth.") as name:
        directory = Path(name)

        def run(program: str, *arguments: str) -> None:
            subprocess.run([server_path("--bindir") / program, "--pgdata=data", *arguments], cwd=directory,
                           user=owner.pw_uid if owner else None, group=owner.pw_gid if owner else None,
                           extra_groups=[] if owner else None, stdout=subprocess.DEVNULL, check=True)

        if owner:
            shutil.chown(directory, owner.pw_uid, owner.pw_gid)
        run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
        with open(directory / "data/postgresql.conf", "a") as conf:
            for key, value in {**SETTINGS, "port": "5432", "unix_socket_directories": name, **settings}.items():
                print(key, "=", literal(value), file=conf)
        run("pg_ctl", "--log=log", "start")
        try:
            with closing(Cluster(directory)) as cluster:
                cluster.sql("CREATE EXTENSION fixedwidth")
                yield cluster
        finally:
            run("pg_ctl", "--mode=immediate", "stop")
