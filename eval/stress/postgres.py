"""A throwaway PostgreSQL server and PgBouncer on loopback, run from the installed programs."""

import os
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

NOT_INSTALLED = "PostgreSQL is not installed (no initdb was found)"


def find_programs() -> Path | None:
    """Debian keeps them off the PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = shutil.which("initdb") or (debian[-1] if debian else None)
    return Path(initdb).parent if initdb else None


def find_pgbouncer() -> str | None:
    """Debian keeps it off an ordinary user's PATH."""
    return shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@dataclass(frozen=True)
class Cluster:
    programs: Path
    folder: Path
    port: int
    durable: bool

    @property
    def url(self) -> str:
        return f"postgresql://postgres@127.0.0.1:{self.port}/postgres"

    def start(self) -> None:
        options = f"-p {self.port} -h 127.0.0.1 -k ''{'' if self.durable else ' -F'}"
        self.run("pg_ctl", "start", "--wait", "--log=server.log", f"--options={options}")

    def crash(self) -> None:
        """With no checkpoint, so that the next start has to recover."""
        self.run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def run(self, program: str, *arguments: str) -> None:
        subprocess.run(
            [self.programs / program, "--pgdata=data", *arguments],
            cwd=self.folder,
            user=_owner(),
            check=True,
            stdout=subprocess.DEVNULL,
        )


@contextmanager
def running_cluster(programs: Path, *, durable: bool = True) -> Iterator[Cluster]:
    with TemporaryDirectory() as folder:
        if owner := _owner():
            shutil.chown(folder, owner)
        cluster = Cluster(programs, Path(folder), free_port(), durable)
        cluster.run(
            "initdb", "--username=postgres", "--auth=trust", "--no-sync", "-EUTF8", "--locale=C"
        )
        cluster.start()
        try:
            yield cluster
        finally:
            if Path(folder, "data", "postmaster.pid").exists():
                cluster.crash()


@contextmanager
def running_pooler(program: str, cluster: Cluster, *, connections: int) -> Iterator[str]:
    """Start a PgBouncer in transaction mode, and give the URL of the cluster through it."""
    port = free_port()
    settings = cluster.folder / f"pgbouncer-{port}.ini"
    settings.write_text(
        f"[databases]\npostgres = host=127.0.0.1 port={cluster.port} user=postgres\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        f"auth_type = any\npool_mode = transaction\ndefault_pool_size = {connections}\n"
        "server_round_robin = 1\n",
        encoding="utf-8",
    )
    settings.chmod(0o644)
    with subprocess.Popen([program, "--quiet", settings], user=_owner()) as pooler:
        try:
            _wait_until_listening(pooler, port)
            yield replace(cluster, port=port).url
        finally:
            pooler.kill()


def _wait_until_listening(process: subprocess.Popen[bytes], port: int) -> None:
    deadline = time.monotonic() + 30
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.02)
    raise RuntimeError(f"{process.args!r} did not start.")


def _owner() -> str | None:
    """PgBouncer, like PostgreSQL, refuses to run as root."""
    return "nobody" if os.geteuid() == 0 else None
