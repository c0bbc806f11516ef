"""Works out which workspace a folder belongs to and where its store is. It creates no file."""

import hashlib
import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from hypotree.model.errors import Refusal
from hypotree.model.text import pasteable
from hypotree.project.config import CONFIG_NAME, Config, read_config
from hypotree.project.git import Repository
from hypotree.store.locations import Location, PostgresUrl

WORKSPACE_VARIABLE = "HYPOTREE_WORKSPACE_ID"
DATABASE_VARIABLE = "HYPOTREE_DB"
_DATABASE_ALIAS = "HYPOTREE_DB_PATH"
PROJECT_FOLDER = ".hypotree"
PEER_STORE = "state.db"

_NAME = re.compile(r"[a-z0-9][a-z0-9._~-]{0,127}")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com[1-9]|lpt[1-9])(\..*)?")
_URL = re.compile(
    r"[a-z][a-z0-9+.-]*://"
    r"(?:[^/]*@|[^/:]*:(?![0-9]*/).*@)?"  # credentials, even with a bare slash in the password
    r"(?P<host>\[[^\]]*\]|[^/:?#]*)(?::[0-9]*)?(?P<path>[^?#]*)"
)
# The host has two characters or more, so that `c:\repo` stays a folder.
_SCP_ADDRESS = re.compile(r"(?:[^/]*@)?(?P<host>\[[^\]]*\]|[^/:]{2,}):(?P<path>.*)")
# Azure DevOps has other hosts and paths for SSH than for HTTPS, and older ones for both.
_AZURE_SSH = re.compile(r"^(?:ssh\.dev\.azure|vs-ssh\.visualstudio)\.com/v3/([^/]+)/([^/]+)/")
_AZURE_OLD_HTTPS = re.compile(r"^([^./]+)\.visualstudio\.com/(?:defaultcollection/)?")
_NETWORK_KINDS = frozenset(
    {"9p", "afpfs", "afs", "beegfs", "ceph", "cifs", "davfs", "gcsfuse", "glusterfs", "gpfs"}
    | {"lustre", "nfs", "nfs4", "panfs", "rclone", "s3fs", "smb3", "smbfs", "sshfs", "webdav"}
)


@dataclass(frozen=True)
class Identity:
    """A workspace's name, how it was chosen, and where its project and store are."""

    workspace_id: str
    resolved_from: str  # env, config, git_remote or path
    resolved_detail: str
    project: Path
    data_home: Path
    database: Location
    config: Config
    config_file: Path | None
    repository: Repository | None
    warnings: tuple[str, ...]


def has_moved(identity: Identity) -> bool:
    """Whether the project has been given another workspace since, as `hypotree init` may do."""
    if identity.database != default_store(identity.data_home, identity.workspace_id):
        return False
    with suppress(Refusal):
        return identify(identity.project).workspace_id != identity.workspace_id
    return False


def identify(
    cwd: Path | None = None,
    db: str | os.PathLike[str] | None = None,
    environ: Mapping[str, str] | None = None,
) -> Identity:
    """Find the workspace of `cwd`, named by the environment, the settings, the remote or the path.

    An invalid name is refused, because passing on to the next of those would open another store.
    """
    environ = os.environ if environ is None else environ
    cwd = _working_folder(cwd, environ)
    repository = Repository.find(cwd)
    project = repository.root if repository else _nearest_project(cwd)
    main_project = repository.main_root if repository else project

    # An untracked config exists only in the main worktree, and has to name the linked ones too.
    config_file = _first_existing(project / CONFIG_NAME, main_project / CONFIG_NAME)
    config, config_warnings = read_config(config_file) if config_file else (Config(), ())
    warnings = [*config_warnings, *_misplaced_config_warnings(cwd, project)]
    data_home, data_home_warnings = _data_home(environ)

    if name := environ.get(WORKSPACE_VARIABLE, "").strip():
        layer, detail = "env", WORKSPACE_VARIABLE
        workspace_id = _checked_name(name, WORKSPACE_VARIABLE)
    elif config.workspace_id:
        layer, detail = "config", str(config_file)
        workspace_id = _checked_name(config.workspace_id, f"workspace_id in {config_file}")
    else:
        remote = repository and _naming_remote(repository, main_project, data_home, environ)
        layer, detail = ("git_remote", remote) if remote else ("path", str(main_project))
        workspace_id = _digest(detail)

    named = (environ.get(name, "").strip() for name in (DATABASE_VARIABLE, _DATABASE_ALIAS))
    if chosen := os.fspath(db) if db else next(filter(None, named), None):
        database = PostgresUrl.parse(chosen) or cwd / _expand_home(Path(chosen), environ)
    else:
        database = default_store(data_home, workspace_id)
        warnings += data_home_warnings
        if layer == "path":
            warnings.append(_path_warning(workspace_id, main_project))
    if isinstance(database, Path):
        warnings += _store_file_warnings(database)

    return Identity(
        workspace_id=workspace_id,
        resolved_from=layer,
        resolved_detail=detail,
        project=project,
        data_home=data_home,
        database=database,
        config=config,
        config_file=config_file,
        repository=repository,
        warnings=tuple(warnings),
    )


def default_store(data_home: Path, workspace_id: str) -> Path:
    return data_home / "mcp_hypotree" / workspace_id / "beliefs.db"


def _working_folder(cwd: Path | None, environ: Mapping[str, str]) -> Path:
    if cwd and not os.path.isdir(cwd := _expand_home(cwd, environ)):  # noqa: PTH112 (never raises)
        raise Refusal(f"The project {cwd} is not a folder. Check the path.")
    try:
        return (cwd or Path.cwd()).resolve()
    except FileNotFoundError:
        raise Refusal("The working directory no longer exists. Change to another.") from None


def _nearest_project(cwd: Path) -> Path:
    for folder in (cwd, *cwd.parents):
        if _first_existing(folder / CONFIG_NAME, folder / PROJECT_FOLDER):
            return folder
    return cwd


def _first_existing(*paths: Path) -> Path | None:
    # Path.exists raises inside a folder that may not be searched.
    return next(filter(os.path.exists, paths), None)


def _misplaced_config_warnings(cwd: Path, project: Path) -> Iterator[str]:
    for folder in (cwd, *cwd.parents):
        if folder == project:
            return
        if misplaced := _first_existing(folder / CONFIG_NAME):
            yield f"{misplaced} is ignored. Move it to the git root, {project}."


def _store_file_warnings(database: Path) -> Iterator[str]:
    if kind := _network_file_system(database):
        yield (
            f"{database} is on a network file system ({kind}), where SQLite's locks can fail and "
            f"corrupt it. Point XDG_DATA_HOME or {DATABASE_VARIABLE} at a local disk."
        )
    if database.name != PEER_STORE and (found := _first_existing(database.parent / PEER_STORE)):
        yield (
            f"{found} looks like a store of the other package called hypotree, and is never "
            "used or changed. To copy its work into an empty workspace, run: "
            f"{pasteable(['hypotree', 'import', str(found)])}"
        )


def _network_file_system(path: Path) -> str | None:
    """Name the kind of network file system that holds `path`, which need not exist yet."""
    import psutil  # slow to import, and a database server does not need it

    path = Path(os.path.realpath(path))
    if path.drive.startswith("\\\\"):  # On Windows, a mapped drive resolves to \\server\share.
        return "network drive"
    kinds: dict[Path, str] = {}
    with suppress(OSError, psutil.Error):
        # A later mount hides an earlier one at the same place.
        kinds = {Path(mount.mountpoint): mount.fstype for mount in psutil.disk_partitions(all=True)}
    kind = next((kinds[folder] for folder in (path, *path.parents) if folder in kinds), "")
    kind = kind.removeprefix("fuse.")
    return kind if kind in _NETWORK_KINDS else None


def _checked_name(name: str, source: str) -> str:
    if not _NAME.fullmatch(name):
        raise Refusal(
            f"{source} is {name[:140]!r}, which is not a workspace name. Use up to 128 lower-case "
            "letters, digits and . _ ~ - characters, starting with a letter or digit."
        )
    if _WINDOWS_DEVICE.fullmatch(name):
        raise Refusal(f"{source} is {name!r}, which Windows reserves for a device. Choose another.")
    return name


def _naming_remote(
    repository: Repository, main_project: Path, data_home: Path, environ: Mapping[str, str]
) -> str:
    """Return the remote that names the workspace, or "" if the project's path does.

    Release 1.0.0 took the URL as written in the repository's own config file. Where a store
    exists under the name that this gives, the name is kept.
    """
    written = _normalise_remote(repository.written_remote_url() or "", main_project)
    if _first_existing(default_store(data_home, _digest(written or str(main_project)))):
        return written
    remote = _normalise_remote(repository.remote_url(environ) or "", main_project)
    remote = _AZURE_SSH.sub(r"dev.azure.com/\1/\2/_git/", remote)
    return _AZURE_OLD_HTTPS.sub(r"dev.azure.com/\1/", remote)


def _normalise_remote(url: str, main_project: Path) -> str:
    """Reduce a URL to `host/path`, dropping its scheme, credentials, port and case."""
    if address := _URL.match(url.lower()) or _SCP_ADDRESS.match(url.lower()):
        location = f"{address['host']}/{address['path']}"
    elif url:
        # Unrelated projects can both have a remote at `../origin`.
        location = Path(os.path.normpath(main_project / url)).as_posix().lower()
    else:
        return ""
    return "/".join(filter(None, location.split("/"))).removesuffix(".git").rstrip("/")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()[:16]


def _path_warning(workspace_id: str, project: Path) -> str:
    return (
        f"The workspace is named after the folder {project}, so moving it or starting elsewhere "
        f"opens another store. To pin this one, run hypotree init, put "
        f"`workspace_id: {workspace_id}` in the project's {CONFIG_NAME}, or set "
        f"{WORKSPACE_VARIABLE}={workspace_id}."
    )


def user_data_home() -> Path:
    """The folder under which this user's programs keep their data."""
    return _data_home(os.environ)[0]


def _data_home(environ: Mapping[str, str]) -> tuple[Path, list[str]]:
    warnings = []
    if configured := environ.get("XDG_DATA_HOME"):
        folder = _expand_home(Path(configured), environ)
        if folder.is_absolute():
            return folder, []
        warnings.append(f"XDG_DATA_HOME is ignored: {configured!r} is not an absolute path.")
    if sys.platform == "win32" and environ.get("LOCALAPPDATA"):
        return Path(environ["LOCALAPPDATA"]), warnings
    return _home(environ) / ".local" / "share", warnings


def _expand_home(path: Path, environ: Mapping[str, str]) -> Path:
    """Expand a leading `~`, since MCP clients pass arguments on without a shell to do it."""
    return _home(environ).joinpath(*path.parts[1:]) if path.parts[:1] == ("~",) else path


def _home(environ: Mapping[str, str]) -> Path:
    try:
        return Path(environ.get("HOME") or Path.home())
    except RuntimeError:
        raise Refusal("This user has no home folder. Set HOME or XDG_DATA_HOME.") from None
