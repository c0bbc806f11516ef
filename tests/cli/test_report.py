"""`report` replaces a file whole, and only a file of ours."""

import errno
import os
import sys
from pathlib import Path

import pytest

FILE = Path("findings.html")
HEAD_OF_1_0 = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="default-src 'none'; \
script-src 'nonce-qabPgphmxjBmspv1XFBzdw'; style-src 'nonce-qabPgphmxjBmspv1XFBzdw'; \
img-src data:; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>hypotree</title>
"""


def report(cli, *options):
    cli("report", str(FILE), *options)
    return FILE.read_text(encoding="utf-8")


@pytest.mark.parametrize("earlier", [HEAD_OF_1_0, ""])
def test_an_earlier_report_is_replaced(cli, earlier):
    FILE.write_text(earlier)
    assert "snapshot" in report(cli)
    cli("add", "a-new-node")
    assert "a-new-node" in report(cli)


def test_another_file_is_replaced_only_by_force(cli):
    FILE.write_text(page := "<!doctype html><title>hypotree</title>My own notes")
    assert "add --force" in cli.error("report", str(FILE))
    assert FILE.read_text() == page
    assert "snapshot" in report(cli, "--force")


def test_a_failed_write_keeps_the_previous_report(cli, monkeypatch):
    def full_disk(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    previous, files = report(cli), set(Path().iterdir())
    monkeypatch.setattr(os, "fsync", full_disk)
    assert "No space left" in cli.error("report", str(FILE))
    assert (FILE.read_text(encoding="utf-8"), set(Path().iterdir())) == (previous, files)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX links and permissions")
def test_a_link_and_permissions_stay(cli):
    Path("real.html").touch(0o640)
    FILE.symlink_to("real.html")
    assert "snapshot" in report(cli)
    assert (FILE.is_symlink(), FILE.stat().st_mode & 0o777) == (True, 0o640)


def test_not_even_force_replaces_a_folder(cli):
    FILE.mkdir()
    assert "not a plain file" in cli.error("report", str(FILE), "--force")
