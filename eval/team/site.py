"""A workspace on PostgreSQL, its tokens, and the `hypotree` processes that use it."""

import os
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from eval.clients import OUR_PROGRAM
from eval.stdio import ServerDidNotStart
from hypotree.model.callers import TokenScope
from hypotree.store.locations import PostgresUrl, open_database
from hypotree.store.store import Store

_NO_RATE_LIMIT = "1000000"


@dataclass(frozen=True)
class Server:
    url: str
    process: "subprocess.Popen[str]"


@dataclass(frozen=True)
class Site:
    database: str
    folder: Path

    @contextmanager
    def store(self) -> Iterator[Store]:
        db = open_database(PostgresUrl.parse(self.database), read_only=False)
        with closing(db), db.transaction(write=True):
            yield Store(db)

    def issue_tokens(self, names: Iterable[str]) -> dict[str, Path]:
        """The file that holds each one."""
        files = {name: self.folder / f"{name}.token" for name in names}
        with self.store() as store:
            for name, file in files.items():
                file.write_text(store.tokens.issue(name, TokenScope.WRITE), encoding="utf-8")
        return files

    @contextmanager
    def serving(self, count: int) -> Iterator[list[Server]]:
        with ExitStack() as stack:
            processes = [
                stack.enter_context(self._run("serve", "--port=0", "--rate-limit", _NO_RATE_LIMIT))
                for _ in range(count)
            ]
            yield [Server(self._announced_by(process), process) for process in processes]

    def doctor(self) -> list[str]:
        """What it says, if it finds a fault."""
        with self._run("doctor") as process:
            said, _ = process.communicate()
        return [said.strip() or self._log.read_text("utf-8")] if process.returncode else []

    @property
    def _log(self) -> Path:
        return self.folder / "stderr.log"

    def _announced_by(self, server: "subprocess.Popen[str]") -> str:
        if not (url := server.stdout and server.stdout.readline().strip()):
            raise ServerDidNotStart(self._log.read_text("utf-8"))
        return url

    @contextmanager
    def _run(self, *arguments: str) -> Iterator["subprocess.Popen[str]"]:
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("HYPOTREE_")}
        with (
            self._log.open("a", encoding="utf-8") as log,
            subprocess.Popen(
                [OUR_PROGRAM, *arguments, "--db", self.database],
                cwd=self.folder,
                env=inherited | {"XDG_DATA_HOME": str(self.folder)},
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            ) as process,
        ):
            try:
                yield process
            finally:
                process.kill()


@contextmanager
def scratch_site(database: str) -> Iterator[Site]:
    with TemporaryDirectory(prefix="hypotree-team-") as folder:
        yield Site(database, Path(folder))
