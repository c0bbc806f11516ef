"""A short way to drive the tools in a test."""

from contextlib import contextmanager

from hypotree import HypoTreeToolset


def answers(question, *ids, **fields):
    """Rival answers to one question, to pass to `Lab.create`."""
    return {node_id: {"exclusion_group": question, **fields} for node_id in ids}


def on(*parent_ids, **fields):
    return {"parent_ids": list(parent_ids), **fields}


def goal(*parent_ids, **fields):
    return on(*parent_ids, is_goal=True, **fields)


def at(depth, success):
    return {"success": success, "depth": depth}


def is_refusal(result):
    return isinstance(result, dict) and "error" in result


class Lab:
    """One caller's toolset. Every call must succeed, except through `refusal`."""

    def __init__(self, db_path=":memory:", *, seed=0, **options):
        self.toolset = HypoTreeToolset(db_path, seed=seed, **options)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.toolset.close()

    def full(self, tool, /, **arguments):
        """`{result, changes, warnings, more}`."""
        reply = self.toolset.call_full(tool, arguments)
        assert not is_refusal(reply["result"]), reply["result"]["error"]
        return reply

    def call(self, tool, /, **arguments):
        return self.full(tool, **arguments)["result"]

    def refusal(self, tool, /, **arguments):
        """The message of a call that must be refused, and must log nothing."""
        before = self.log_length()
        result = self.toolset.call_full(tool, arguments)["result"]
        assert is_refusal(result), f"accepted: {result}"
        assert self.log_length() == before
        return result["error"]

    def create(self, *plain_ids, **fields_by_id):
        """`create("a", b=on("a"), **answers("q", "x", "y"))`. A statement defaults to the id."""
        nodes = {node_id: {} for node_id in plain_ids} | fields_by_id
        hypotheses = [{"node_id": i, "statement": i, **fields} for i, fields in nodes.items()]
        return self.call("create_hypotheses", hypotheses=hypotheses)

    def link(self, src, dst, edge_type="DEPENDENCY"):
        return self.call("add_edges", edges=[{"src": src, "dst": dst, "type": edge_type}])

    def record(self, **results):
        """`record(a=1, b=at(2, 0))`, one call each, in order. Returns the last evidence id."""
        for node_id, result in results.items():
            fields = result if isinstance(result, dict) else {"success": result}
            reply = self.call("record_evidence", node_id=node_id, **fields)
        return reply["evidence_id"]

    def combine(self, *parent_ids, success=None, **fields):
        """Record a result on a combination. Returns the id of its node."""
        reply = self.call("record_evidence", parent_ids=parent_ids, success=success, **fields)
        return reply["node"]["id"]

    def retract(self, *evidence_ids, **fields):
        return self.call("retract_evidence", evidence_ids=evidence_ids, **fields)

    def override(self, node_id, status, reason="by hand"):
        return self.full("update_status", node_ids=[node_id], new_status=status, reason=reason)

    def next(self, **arguments):
        """The first target, or the DONE entry."""
        return self.call("get_next_targets", **arguments)[0]

    def nodes(self, **filters):
        """Every entry of `list_nodes`, by id, oldest first."""
        found = {}
        paging = {"format": "json", "limit": 1000, "ascending": True}
        while True:
            page = self.call("list_nodes", **paging | filters, offset=len(found))
            found.update((node["id"], node) for node in page["nodes"])
            if len(found) >= page["total"]:
                return found

    def statuses(self):
        return {node_id: node["status"] for node_id, node in self.nodes().items()}

    def status(self, node_id):
        return self.statuses()[node_id]

    def expect(self, **expected):
        __tracebackhide__ = True
        statuses = self.statuses()
        assert {node_id: statuses.get(node_id) for node_id in expected} == expected

    def frontier(self):
        return set(self.nodes(view="frontier"))

    @contextmanager
    def store(self, *, write=False):
        """The tables behind the tools, for what no tool shows."""
        with self.toolset._workspace.transaction(write=write) as store:
            yield store

    def log_length(self):
        with self.store() as store:
            return store.log.end()[0]
