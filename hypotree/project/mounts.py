"""Telling whether a path is on a network file system, where SQLite's locks cannot be trusted."""

import os
import re
import subprocess
import sys
from pathlib import Path

_NETWORK_KINDS = frozenset(
    {"9p", "afpfs", "afs", "beegfs", "ceph", "cifs", "davfs", "gcsfuse", "glusterfs", "gpfs"}
    | {"lustre", "nfs", "nfs4", "panfs", "rclone", "s3fs", "smb3", "smbfs", "sshfs", "webdav"}
)
_LINUX_MOUNT = re.compile(r"^\S+ (\S+) (\S+) ", re.MULTILINE)
_BSD_MOUNT = re.compile(r"^.+? on (/.*) \((\w+)", re.MULTILINE)
_OCTAL_ESCAPE = re.compile(r"\\([0-7]{3})")
_WINDOWS_REMOTE_DRIVE = 4


def network_file_system(path: Path) -> str | None:
    """The kind of network file system that holds `path`, which need not exist yet."""
    path = Path(os.path.realpath(path))
    if sys.platform == "win32":
        import ctypes

        remote = ctypes.windll.kernel32.GetDriveTypeW(path.anchor) == _WINDOWS_REMOTE_DRIVE
        return "network drive" if remote else None
    kinds = _kinds_by_mount_point(_mount_table())
    kind = next((kinds[folder] for folder in (path, *path.parents) if folder in kinds), None)
    return kind if kind in _NETWORK_KINDS else None


def _mount_table() -> str:
    try:
        if sys.platform == "linux":
            table = Path("/proc/self/mounts").read_bytes()
        else:
            table = subprocess.check_output(
                ["/sbin/mount"], stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, timeout=1
            )
    except (OSError, subprocess.SubprocessError):
        return ""
    return os.fsdecode(table)


def _kinds_by_mount_point(table: str) -> dict[Path, str]:
    """A later mount hides an earlier one at the same place."""
    return {
        Path(_OCTAL_ESCAPE.sub(lambda code: chr(int(code[1], 8)), place)): kind.split(".")[-1]
        for place, kind in _BSD_MOUNT.findall(table) or _LINUX_MOUNT.findall(table)
    }
