"""Search by meaning and warnings of repeats. The tests that need the real model download it."""

import shutil
import threading

import pytest
from lab import Lab, answers, on

from eval.meaning import measures
from eval.meaning.ideas import ideas
from hypotree.model.errors import StoreError
from hypotree.project import embedding
from hypotree.project.embedding import MODEL_VARIABLE
from hypotree.store.vectors import VectorCache

DISK = "The disk is full"
DISK_AGAIN = "The disk has run out of space"


@pytest.fixture(scope="session")
def downloaded(tmp_path_factory):
    pytest.importorskip("onnxruntime")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("model")))
        try:
            return embedding.fetch_model()
        except embedding.ModelError as error:
            pytest.skip(str(error))


@pytest.fixture
def model(downloaded, monkeypatch):
    monkeypatch.setenv(MODEL_VARIABLE, str(downloaded))


def state(lab, **statements):
    lab.create(**{node_id: {"statement": text} for node_id, text in statements.items()})


def search(lab, query, **filters):
    return lab.call("list_nodes", search=query, format="json", **filters)["nodes"]


def warnings_of(lab, statement, **fields):
    new = {"node_id": "new", "statement": statement, **fields}
    return lab.full("create_hypotheses", hypotheses=[new])["warnings"]


def test_without_a_model_nothing_changes_and_an_empty_search_says_how_to_get_one(cli, data_home):
    cli("add", "disk", DISK)
    result = cli.run("search", "storage")
    assert "`hypotree embed`" in result.stderr
    assert cli.json("search", "storage") == {"nodes": [], "total": 0}
    assert not embedding._home().exists()


def test_without_the_extra_embed_says_how_to_install_it(cli, monkeypatch):
    monkeypatch.setattr(embedding, "_LIBRARIES", ("not_installed",))
    assert '".[meaning]"' in cli.error("embed")


@pytest.mark.parametrize("files", [(), ("tokenizer.json", "model.onnx")], ids=["empty", "broken"])
def test_a_model_that_fails_costs_only_a_warning(lab, tmp_path, monkeypatch, files):
    state(lab, disk=DISK)
    lab.record(disk=0)
    for name in files:
        (tmp_path / name).write_text("{")
    monkeypatch.setenv(MODEL_VARIABLE, str(tmp_path))
    [warning] = warnings_of(lab, DISK_AGAIN)
    assert warning.startswith("Nothing was compared")
    reply = lab.full("list_nodes", search="disk", format="json")
    assert reply["result"]["total"] == 2
    assert reply["warnings"][0].startswith("Only the words")


def test_the_cache_holds_no_text_and_may_be_deleted(tmp_path):
    cache = VectorCache(tmp_path / "vectors" / "model.db")
    cache.put({"a secret": b"1"})
    assert cache.get(["a secret", "other"]) == {"a secret": b"1"}
    assert b"secret" not in cache.path.read_bytes()
    shutil.rmtree(cache.path.parent)
    assert cache.get(["a secret"]) == {}
    cache.path.write_text("damaged" * 100)
    with pytest.raises(StoreError, match="safe to delete"):
        cache.get(["a secret"])


@pytest.mark.slow
@pytest.mark.usefixtures("model")
class TestWithTheModel:
    @pytest.mark.on_both_databases
    def test_literal_hits_come_first_and_the_others_are_marked(self, lab):
        state(lab, disk=DISK, dns="DNS lookups time out", rent="Storage space is rented")
        literal, related = search(lab, "storage space")
        assert (literal["id"], "by_meaning" in literal) == ("rent", False)
        assert (related["id"], related["match"]) == ("disk", DISK)
        assert 0 < related["by_meaning"] < 1
        assert f"by meaning: {DISK}" in lab.call("list_nodes", search="storage space")["table"]
        assert [node["id"] for node in search(lab, '"storage space"')] == ["rent"]
        assert search(lab, "storage space", status_filter=["VERIFIED"]) == []

    @pytest.mark.parametrize("query", ["xqzvk wrtpl", "medieval poetry", "Pd/C"])
    def test_nonsense_finds_nothing(self, lab, query):
        state(lab, disk=DISK, pt="Pt/C", dns="DNS lookups time out")
        assert search(lab, query) == []

    def test_notes_are_found_until_they_are_retracted(self, lab):
        lab.create("a")
        result = lab.record(a={"success": 0, "notes": "The mixture turned black and smoked"})
        assert search(lab, "burnt reaction")[0]["evidence_id"] == result
        lab.retract(result)
        assert search(lab, "burnt reaction") == []

    def test_a_repeat_of_a_refuted_idea_is_told_what_happened(self, lab):
        state(lab, disk=DISK)
        lab.record(disk=0)
        assert warnings_of(lab, DISK_AGAIN) == [
            "'new' resembles 'disk' (The disk is full), which is INVALIDATED: failed."
        ]
        lab.expect(new="UNTESTED")

    def test_a_repeat_of_a_discarded_change_is_told_by_how_much_it_lost(self, lab):
        metric = {"name": "ms", "direction": "min", "baseline": "base"}
        lab.create("base", fast={"is_goal": True, "metric": metric})
        lab.record(base={"value": 10})
        lab.call("record_evidence", statement="Compile the regex once", value=12)
        reply = lab.full("record_evidence", statement="Precompile the regex", value=11)
        assert reply["warnings"] == [
            "'c2' resembles 'c1' (Compile the regex once), which was discarded: 2 worse than base."
        ]

    @pytest.mark.parametrize(
        ("old", "new", "fields"),
        [
            ("lr=0.1", "lr=0.01", {}),
            ("Run the server with 4 workers", "Run the server with 8 workers", {}),
            ("The cache is kept in memory", "The cache is kept in files", {"exclusion_group": "q"}),
            ("Use a larger batch size", "Use a smaller batch size", {}),
            ("Enable response compression", "Disable response compression", {}),
            ("Add dropout to reduce overfitting", "Add weight decay to reduce overfitting", {}),
            (DISK, DISK_AGAIN, on("old", edge_type="REFINEMENT")),
            (DISK, DISK_AGAIN, {"is_goal": True}),
        ],
    )
    def test_what_is_no_repeat(self, lab, old, new, fields):
        lab.create(**answers("q", "old", statement=old) | answers("q", "x", "y"))
        lab.record(old=0)
        assert not any("resembles" in each for each in warnings_of(lab, new, **fields))

    def test_an_idea_that_still_stands_gives_no_warning(self, lab):
        state(lab, disk=DISK)
        lab.retract(lab.record(disk=0))
        assert warnings_of(lab, DISK_AGAIN) == []

    def test_others_can_write_while_the_model_runs(self, lab, monkeypatch):
        state(lab, disk=DISK, other="other")
        lab.record(disk=0)
        embed, finished = embedding.Embedder._embed, []

        def embed_during_a_write(self, text):
            writer = threading.Thread(target=lambda: lab.record(other=1))
            writer.start()
            writer.join(5)
            finished.append(not writer.is_alive())
            return embed(self, text)

        monkeypatch.setattr(embedding.Embedder, "_embed", embed_during_a_write)
        assert warnings_of(lab, DISK_AGAIN)
        assert set(finished) == {True}

    def test_a_read_only_workspace_and_a_cache_that_cannot_be_written(self, store_file, data_home):
        with Lab(store_file) as lab:
            state(lab, disk=DISK)
        data_home.mkdir(exist_ok=True)
        embedding._home().write_text("a file where the folder should be")
        with Lab(store_file, read_only=True) as lab:
            assert search(lab, "no storage space")[0]["id"] == "disk"

    def test_a_search_says_what_it_left_out_until_embed_has_run(self, cli, monkeypatch):
        monkeypatch.setattr(embedding, "_MOST_EMBEDDED_IN_A_CALL", 0)
        cli("add", "disk", DISK)
        assert "left out 1 text" in cli.run("search", "no storage space").stderr
        assert "1 text" in cli("embed")
        assert f"by meaning: {DISK}" in cli("search", "no storage space")

    def test_most_rewordings_are_found(self):
        part = ideas(tuning=True)
        with measures.holding(measures.with_near_misses(part)) as tools:
            found = [idea.id in measures.top_hits(tools, idea.reworded) for idea in part]
        assert sum(found) >= 0.85 * len(part)
