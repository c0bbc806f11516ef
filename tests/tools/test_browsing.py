import re

import pytest
from lab import answers, on
from markdown_it import MarkdownIt

HOSTILE = [
    *('a"b', "a|b", "a\\|b", "a[0]", "f(x)", "a b", "end", "lr=0.1", "a-b", "a_b", "_a_", "a\\"),
    *("# heading", "<script>x</script>", "[bold]x[/bold]", "[x](y)", "`code`", "**x**", "&amp;"),
    *(
        "1. one",
        "12. twelve",
        "3)",
        "- item",
        "> quote",
        "~~~",
        "%% x",
        "-->",
        "). :- x. %*",
        "Đ 触媒",
    ),
]
INVISIBLE = ["a\n\n# b", "a\rb", "a\x1b[31mb", "a\u2028b", "a\u202eb"]


def rendered(markdown):
    """A document's kinds of block, the text of each, and the inline markup that took effect."""
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown)
    inline = [token.children for token in tokens if token.type == "inline"]
    marked = [child.type for children in inline for child in children if child.type != "text"]
    blocks = [token.tag for token in tokens if token.nesting >= 0 and token.type != "inline"]
    return blocks, ["".join(child.content for child in children) for children in inline], marked


@pytest.fixture
def hostile(lab):
    lab.create(*HOSTILE, *INVISIBLE)
    lab.call("record_evidence", results=[{"node_id": i, "success": 1} for i in lab.nodes()])
    return lab


def test_any_text_is_an_id_that_the_rules_keep_apart(hostile):
    assert hostile.statuses() == dict.fromkeys(HOSTILE + INVISIBLE, "VERIFIED")
    assert all(node["statement"] == i for i, node in hostile.nodes().items())


def test_any_text_stays_one_cell_of_the_table(hostile):
    table = hostile.call("list_nodes", limit=100, ascending=True)["table"]
    blocks, cells, marked = rendered(table)
    width = blocks.count("th")
    assert cells[width::width][: len(HOSTILE)] == HOSTILE
    assert cells[width + 2 :: width] == ["VERIFIED"] * len(HOSTILE + INVISIBLE)
    assert marked == []
    assert table.replace("\n", "").isprintable()


def test_any_text_stays_one_step_of_the_learning_path(hostile):
    blocks, texts, marked = rendered(hostile.call("generate_learning_path")["markdown"])
    assert blocks == ["h1", "p", "ol", *["li", "p"] * len(HOSTILE + INVISIBLE)]
    assert {text.partition(" is VERIFIED")[0] for text in texts} >= set(HOSTILE)
    assert set(marked) == {"strong_open", "strong_close"}


def test_any_text_stays_text_in_the_briefing(hostile):
    for text in HOSTILE + INVISIBLE:
        hostile.create(**{f"{text}?": {"exclusion_group": text, "statement": text}})
        hostile.call("record_evidence", node_id=text, success=0, notes=text, source_ref=text)
    page = hostile.call("resume", max_bytes=40_000, since="1h")["markdown"]
    blocks, _, marked = rendered(page)
    assert (set(blocks), marked) == ({"h1", "p", "h2", "ul", "li"}, [])
    assert blocks.count("li") == len(re.findall(r"(?m)^(  )?- ", page))
    assert page.replace("\n", "").isprintable()


def test_any_text_stays_inside_its_own_label_on_the_map(lab):
    lab.create("root", **{text: on("root", exclusion_group=text) for text in HOSTILE + INVISIBLE})
    chart = lab.call("render_dag_map", max_children=100)["mermaid"]
    label = r'\["(?:[^"<>`#&|\\%\[\]{}]|#\d+;|<br>)+"\]'
    statement = rf"n\d+{label}:::\w+|subgraph q\d+{label}|end|n0 --> n\d+|classDef \w+ \S+"
    header, *lines = (line.strip() for line in chart.splitlines())
    assert header == "flowchart TD"
    assert [line for line in lines if not re.fullmatch(statement, line)] == []
    assert len(set(re.findall(rf"n\d+({label})", chart))) == len(lab.nodes())


def test_the_map_can_hide_statuses(lab):
    lab.create("kept", "refuted")
    lab.record(refuted=0)
    chart = lab.call("render_dag_map", hide_statuses=["invalidated"])["mermaid"]
    assert ("kept" in chart, "refuted" in chart) == (True, False)


def test_children_past_the_limit_are_counted(lab):
    lab.create("root", **{f"c{i}": on("root") for i in range(11)})
    context = lab.call("get_dag_context", node_id="root")
    assert len(context["nodes"]) == 11
    assert [(e["parent_id"], e["hidden_count"]) for e in context["elisions"]] == [("root", 1)]
    assert '"1 more"' in lab.call("render_dag_map")["mermaid"]


def test_context_reaches_as_far_up_as_down(lab):
    lab.create("a", b=on("a"), c=on("b"), d=on("c"), e=on("d"))
    nodes = lab.call("get_dag_context", node_id="c", max_depth=1)["nodes"]
    assert [node["id"] for node in nodes] == ["c", "b", "d"]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("pd/c", ["Pd/C"]),
        ("don't", ["don't"]),
        ("100%", ["100%"]),
        ("a_b", ["a_b"]),
        ("a*b", ["a_b", "a-b"]),
        ("wow!", ["wow!"]),
        ("ÉTÉ", ["été"]),
    ],
)
def test_a_search_is_literal_but_for_case_and_stars(lab, query, found):
    lab.create("Pd/C", "don't", "100%", "1000", "a_b", "a-b", "wow!", "wow", "été")
    assert list(lab.nodes(query_filter=query)) == found


def test_views_filters_and_orders(lab):
    lab.create("open", "torn", later=on("open"), **answers("q", "yes", "retired"))
    lab.record(torn=1, yes=1)
    lab.record(torn=0)
    for filters, expected in [
        ({"view": "frontier"}, ["open", "torn"]),
        ({"view": "settled"}, ["yes", "retired"]),
        ({"view": "verified"}, ["yes"]),
        ({"view": "revision"}, ["torn"]),
        ({"view": "settled", "status_filter": ["EXHAUSTED", "UNTESTED"]}, ["retired"]),
        ({"order_by": "evidence_count"}, ["open", "later", "retired", "yes", "torn"]),
        ({"order_by": "updated_at"}, ["open", "later", "yes", "retired", "torn"]),
        ({"order_by": "posterior_mean"}, ["open", "torn", "later", "retired", "yes"]),
    ]:
        assert list(lab.nodes(**filters)) == expected
