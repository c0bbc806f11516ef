import math
import random
import subprocess
import sys

import pytest
import yaml

from hypotree.model.errors import Refusal
from hypotree.project import literal_yaml
from hypotree.project.files import read_text, read_verbatim, read_yaml


@pytest.fixture
def path(tmp_path):
    return tmp_path / "plan.yaml"


@pytest.fixture(params=["fastest", "pure Python"])
def load(request, path, monkeypatch):
    if request.param == "pure Python":
        monkeypatch.setattr(literal_yaml, "_PARSER", yaml.BaseLoader)

    def write_and_read(text, **options):
        path.write_text(text, encoding="utf-8")
        return read_yaml(path, **options)

    return write_and_read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"])
def test_a_byte_order_mark_chooses_the_encoding(path, encoding):
    path.write_bytes("\ufeffĐ 触媒 → 90°C".encode(encoding))
    assert read_text(path) == "Đ 触媒 → 90°C"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_unmarked_text_with_any_line_ending(path, encoding):
    path.write_bytes("90°C\r\n5 €\rcafé\n".encode(encoding))
    assert read_text(path) == "90°C\n5 €\ncafé\n"


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be", "cp1252"]
)
def test_short_and_odd_texts_are_read_exactly_and_can_be_written_back(path, encoding):
    chance = random.Random(0)
    pieces = [*"€“é°µÃ©ÿ\xa0", "a,", "\r\n", "\x1b[0m", "+/v8", "# coding: cp1252\n"]
    mark = "" if encoding in ("utf-8", "cp1252") else "\ufeff"
    for length in [0, 1, 1, 2, 3, 5, 40] * 20:
        text = mark + "".join(chance.choices(pieces, k=length))
        if encoding == "cp1252":
            text += " é"  # or the bytes might also be valid UTF-8, which wins
        path.write_bytes(content := text.encode(encoding))
        found, found_encoding = read_verbatim(path)
        assert (found, found.encode(found_encoding)) == (text, content)


@pytest.mark.parametrize(
    "content",
    [b"PK\x03\x04\0\0", "a: b".encode("utf-16-le"), b"\xff\xfea", b"\x81\x8d", b"\xef\xbb\xbf\xe9"],
)
def test_what_is_not_text_is_refused(path, content):
    path.write_bytes(content)
    with pytest.raises(Refusal, match=r"plan\.yaml is not text"):
        read_text(path)


def test_a_missing_or_unreadable_file_is_refused(path):
    with pytest.raises(Refusal, match=r"plan\.yaml does not exist"):
        read_text(path)
    path.mkdir()
    with pytest.raises(Refusal, match=r"plan\.yaml cannot be read"):
        read_text(path)


def test_a_file_past_the_limit_is_refused(path):
    path.write_text("12345")
    assert read_text(path, max_bytes=5) == "12345"
    with pytest.raises(Refusal, match=r"plan\.yaml is larger than 4 bytes"):
        read_text(path, max_bytes=4)


@pytest.mark.parametrize(
    "word", ["on", "no", "true", "1e-3", "3.10", "010", "1:30", "2026-03-01", ".nan", "NULL", "="]
)
def test_keys_and_values_stay_as_typed(load, word):
    assert load(f"{word}:\n- {word}") == {word: [word]}


def test_only_unquoted_nulls_are_none(load):
    assert load("-\n- null\n- ~") == [None, None, None]
    assert load("['', 'null', \"~\", !!str null]") == ["", "null", "~", "null"]
    assert load("null: a") == {"null": "a"}
    assert load("# only a comment") is None


@pytest.mark.parametrize(
    ("word", "value"),
    [
        ("1e-3", 0.001),
        ("3.10", 3.1),
        ("-.5", -0.5),
        ("010", 10),
        ("0x1F", 31),
        ("0o17", 15),
        ("-.inf", -math.inf),
        ("True", True),
        ("false", False),
        ("~", None),
        ("on", "on"),
        ("1_000", "1_000"),
        ("'1'", "1"),
    ],
)
def test_values_below_a_typed_key_follow_the_core_schema(load, word, value):
    plan = load(f"- {{id: 1, metrics: {{2: [{word}]}}}}", typed_keys={"metrics"})
    assert repr(plan) == repr([{"id": "1", "metrics": {"2": [value]}}])


def test_an_alias_is_typed_by_where_it_is_used(load):
    plan = load("id: &rate 1e-3\nmetrics: {rate: *rate}", typed_keys={"metrics"})
    assert plan == {"id": "1e-3", "metrics": {"rate": 0.001}}


def test_own_keys_win_over_merged_ones_and_earlier_merges_over_later(load):
    plan = load("a: &a {x: a, y: a}\nb: &b {y: b, z: b}\nc: {x: c, <<: [*a, *b]}\nd: {<<: *a}")
    assert plan["c"] == {"x": "c", "y": "a", "z": "b"}
    assert plan["d"] == plan["a"]


def test_an_anchor_may_be_used_again(load):
    assert load("[&a x, *a, &a y, *a]") == ["x", "x", "y", "y"]


def test_a_long_chain_of_merges_is_not_deep_nesting(load):
    steps = [f"- &n{level + 1} {{<<: *n{level}}}" for level in range(200)]
    assert load("\n".join(["- &n0 {a: b}", *steps]))[-1] == {"a": "b"}


def test_aliased_values_are_separate_copies(load):
    first, second = load("[&tags [gpu], *tags]")
    assert first == second
    assert first is not second


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb: 2\n'a': 3", "line 3: the key 'a' is already on line 1"),
        ("a: 1\nb: c: d", "line 2: not valid YAML"),
        ("a:\n\t- b", "line 2: not valid YAML"),
        ("a: [1,\nb: 2\nc: 3", "line 3: not valid YAML.* from line 1"),
        ("a: é\nb: \x1b[0m", "line 2: remove the control character U.001B"),
        ("a: 1\n---\nb: 2", "line 2: a second document"),
        ("a: !urgent task", "line 1: tags are not supported"),
        ("a: *b", "line 1: .b refers to no"),
        ("a: &a [*a]", "line 1: .a refers to no"),
        ("a: {{name}}", "line 1: a key must be text"),
        ("<<: text", "line 1: '<<' merges only"),
        pytest.param("[" * 500, "line 1: values are nested", id="deep"),
        pytest.param("metrics: " + "9" * 5000, "line 1: this number has too many", id="long"),
    ],
)
def test_a_mistake_is_refused_with_its_file_and_line(load, text, message):
    with pytest.raises(Refusal, match=rf"plan\.yaml, {message}"):
        load(text, typed_keys={"metrics"})


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("[*{0}, *{0}]", "aliases expand"),
        ("{{<<: [*{0}, *{0}]}}", "aliases expand"),
        ("[*{0}]", "nested more than"),
    ],
)
def test_aliases_cannot_blow_a_small_file_up(load, step, message):
    steps = [f"- &n{level + 1} {step.format(f'n{level}')}" for level in range(200)]
    with pytest.raises(Refusal, match=message):
        load("\n".join(["- &n0 {a: b}", *steps]))


def test_yaml_is_imported_only_when_it_is_needed():
    program = "import sys, hypotree.project.files; sys.exit('yaml' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)
