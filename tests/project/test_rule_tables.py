"""A CSV file beside the rules gives facts."""

import pytest

RULE = """
%! boils_off: {Solvent} boils at {Point}
prune(N, boils_off) :- param(N, "solvent", Solvent), boils(Solvent, Point), Point < 60.
"""
CLEAN = "solvent,celsius\nDCM,39.6\ntoluene,110.6\n"


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / ".hypotree" / "rules"
    folder.mkdir(parents=True)
    (folder / "local.lp").write_text(RULE)
    (folder / "boils.csv").write_text(CLEAN)
    return folder


@pytest.fixture
def lab(folder, open_lab):
    lab = open_lab()
    lab.create(**{name: {"param_config": {"solvent": name}} for name in ("DCM", "toluene")})
    return lab


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (CLEAN.encode(), 2),
        ("\ufeffsolvent;celsius\r\nDCM;39,6\r\n\r\ntoluene;110,6\r\n".encode(), 2),
        ("Boiling points\n\nsolvent\tcelsius\ntoluene\t110.6\nDCM\t39.6\n".encode("utf-16"), 5),
    ],
    ids=["clean", "semicolons", "title"],
)
def test_a_proof_cites_the_row(lab, folder, content, line):
    (folder / "boils.csv").write_bytes(content)
    lab.expect(DCM="PRUNED", toluene="UNTESTED")
    text = lab.call("explain", node_id="DCM")["text"]
    assert f"solvent DCM, celsius 39.6 (boils.csv:{line})" in text
    assert "39.6 < 60" in text


def test_an_edit_is_adopted_and_the_past_keeps_its_table(lab, folder):
    with lab.store() as store:
        then = store.log.end()[1]
    (folder / "boils.csv").write_text("solvent,celsius\n")
    lab.expect(DCM="UNTESTED")
    assert "boils.csv:2" in lab.call("explain", node_id="DCM", as_of=then)["text"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (CLEAN + "water,100,hot\n", "Line 4 has 3 cells"),
        (CLEAN + "x,1\n" * 10_000, "From line 10002 on"),
        (CLEAN + "water\n", "Line 4 has 1 of the header's 2 cells"),
        ("DCM,39.6\ntoluene,110.6\n", "Line 1 must be a header"),
    ],
    ids=["malformed", "too large", "short row", "no header"],
)
def test_a_bad_table_is_refused_by_line_and_the_last_good_one_stays(lab, folder, content, words):
    (folder / "boils.csv").write_text(content)
    assert words in lab.full("list_nodes")["warnings"][0]
    lab.expect(DCM="PRUNED")


def test_cells_stay_text_and_versions_stay_as_typed(lab, folder):
    (folder / "local.lp").write_text("warn(N, x) :- node(N), bar(N).")
    (folder / "bar.csv").write_text('name\n3.10\n007\n12.0\n"a""). #include <x>. %"\n')
    rows = lab.call("query_beliefs", query="bar(X)")["rows"]
    assert rows == [[12], ["007"], ["3.10"], ['a"). #include <x>. %']]


def test_a_file_that_no_rule_reads_stays_out_of_the_log(lab, folder):
    (folder / "salaries.csv").write_text('a,b\n"unclosed\n')
    assert lab.full("list_nodes")["warnings"] == []
    with lab.store() as store:
        assert set(store.log.rules().project) == {"local.lp", "boils.csv"}


def test_a_tag_of_digits_finds_its_row(lab, folder):
    (folder / "costs.csv").write_text('sku,cost\n4711,"1,250.00"\n00123,2\n9,\n')
    (folder / "local.lp").write_text(
        "refute(N, dear) :- tag(N, Sku), costs(Sku, Cost), Cost > 1.5.\n"
        "doubt(N, unlisted) :- tag(N, Sku), not costs(Sku, _)."
    )
    lab.create(cup={"tags": ["4711"]}, mug={"tags": ["00123"]}, pot={"tags": ["123"]})
    lab.expect(cup="INVALIDATED", mug="INVALIDATED", pot="NEEDS_REVISION")
    assert "sku 4711, cost 1250 (costs.csv:2)" in lab.call("explain", node_id="cup")["text"]
    assert "@cell" not in lab.call("explain", node_id="pot", why_not="INVALIDATED")["text"]
    assert "@cell" not in lab.call("explain", node_id="pot")["text"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (CLEAN + "water,96.5%\n", "boils.csv:4: '96.5%' in column 2 is text, but local.lp:3"),
        ("solvent;celsius\nDCM;39,6 °C\n", "boils.csv:2: '39,6 °C' in column 2 is text"),
        (CLEAN + "water,n/a\noil,?\n", "So is the cell on line 5"),
        ("solvent,celsius\n,°C\nDCM,39.6\n", "a row of units"),
        (CLEAN + "Total,150.2\n", "boils.csv:4: 'Total' looks like a row of totals"),
    ],
    ids=["percent", "unit", "text", "units row", "totals row"],
)
def test_what_is_no_number_is_refused_where_a_rule_needs_one(lab, folder, content, words):
    (folder / "boils.csv").write_text(content, encoding="utf-8")
    assert words in lab.full("list_nodes")["warnings"][0]
    lab.expect(DCM="PRUNED")


@pytest.mark.parametrize(
    "rules",
    [
        'prune(N, x) :- param(N, "c", C), doses(C, _).',
        'prune(N, x) :- param(N, "c", C), not doses(C, _).',
        'prune(N, x) :- param(N, "c", C), doses(D, _), C = D.',
        'prune(N, x) :- param(N, "c", C), listed(C). listed(C) :- doses(C, _).',
    ],
)
@pytest.mark.parametrize(("setting", "cell"), [(1.5, "1.50"), ("1.50", "1.5")])
def test_a_row_missed_only_by_its_spelling_is_warned_of(lab, folder, rules, setting, cell):
    (folder / "local.lp").write_text(rules)
    (folder / "doses.csv").write_text(f"dose,effect\n{cell},a\n3.1,b\n3.10,c\n7,d\n")
    nodes = [
        {"node_id": name, "statement": name, "param_config": {"c": each}}
        for name, each in {"a": setting, "b": "3.10", "c": "007", "d": 9}.items()
    ]
    [warning] = lab.full("create_hypotheses", hypotheses=nodes)["warnings"]
    assert warning.startswith(f'local.lp:1: "{setting}" and the table\'s "{cell}" are one number')


@pytest.mark.parametrize(("sign", "pruned"), [("=", "cup"), ("!=", "mug")])
def test_digits_as_text_equal_their_cell(lab, folder, sign, pruned):
    (folder / "banned.csv").write_text("sku\n42\n")
    (folder / "local.lp").write_text(f"prune(N, x) :- tag(N, T), banned(Sku), T {sign} Sku.")
    lab.create(cup={"tags": ["42"]}, mug={"tags": ["43"]})
    assert [node for node, status in lab.statuses().items() if status == "PRUNED"] == [pruned]
