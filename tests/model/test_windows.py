import os
import sys
from contextlib import closing

import pytest

from hypotree.model import windows
from hypotree.model.text import pasteable, posix_line
from hypotree.runner.processes import Launcher


@pytest.fixture
def startable(tmp_path):
    (tmp_path / "bin").mkdir()
    for name in ("bin/npm", "bin/npm.cmd", "bin/node.exe", "bin/build.exe", "build.bat"):
        (tmp_path / name).touch()
    environ = {"PATH": os.pathsep.join([str(tmp_path / "absent"), str(tmp_path / "bin")])}
    return lambda *words: windows.startable(words, tmp_path, environ)


def test_a_program_is_found_as_a_shell_would_find_it(startable, tmp_path):
    assert startable("npm", "run", "a b") == [str(tmp_path / "bin/npm.cmd"), "run", "a b"]
    assert startable("node.exe", "a&b") == [str(tmp_path / "bin/node.exe"), "a&b"]
    assert startable("./build") == [str(tmp_path / "build.bat")]
    assert startable("./node") == ["./node"]


@pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")
def test_a_batch_file_starts(tmp_path):
    (tmp_path / "greet.cmd").write_text("@echo hello %1")
    with closing(Launcher()) as launcher:
        assert launcher.run(["greet", "ada"], {}, 30, tmp_path).stdout.strip() == "hello ada"


@pytest.mark.parametrize("answer", ["a&b", "50%", 'say "hi"', "a\nb", "x>1"])
def test_an_answer_that_a_batch_file_would_garble_is_not_passed(startable, answer):
    with pytest.raises(OSError, match="batch file"):
        startable("npm", answer)


@pytest.mark.parametrize(
    ("word", "written"),
    [
        ("--db", "--db"),
        (r"C:\lab\a.db", r"C:\lab\a.db"),
        ("", "''"),
        ("a,b", "'a,b'"),
        ("1kb", "'1kb'"),
        ("it's $x \u2019", "'it''s $x \u2019\u2019'"),
        ("a\n$", '"a$([char]10)$([char]36)"'),
    ],
)
def test_printed_commands_are_for_powershell(monkeypatch, word, written):
    monkeypatch.setattr(sys, "platform", "win32")
    assert pasteable(["hypotree", word]) == f"hypotree {written}"


def test_the_log_has_one_form_of_a_command(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert posix_line(["echo", "a,b"]) == "echo a,b"
