"""The routes and their guards, on the server that each test starts on loopback."""

import json
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from lab import answers, goal

from hypotree.server.dashboard.app import Api

PIN = {"node_id": "dns", "mode": "pinned"}


@pytest.fixture
def ask(dashboard):
    address = urlsplit(dashboard.url)
    bearer = f"Bearer {address.fragment.removeprefix('token=')}"

    def ask(path, body=None, **headers):
        given = {k: v for k, v in ({"Authorization": bearer} | headers).items() if v is not None}
        content = json.dumps(body) if isinstance(body, dict) else body
        with closing(HTTPConnection(address.hostname, address.port)) as connection:
            connection.request("GET" if body is None else "POST", path, content, given)
            response = connection.getresponse()
            response.text = response.read().decode()
        return response

    return ask


def search_of(ask, goal_id):
    cards = json.loads(ask("/api/answers").text)["cards"]
    return next(card["search"] for card in cards if card["goal"]["node_id"] == goal_id)


def test_every_api_route_needs_the_token(ask):
    for route in Api(None).routes():
        for wrong in (None, "Bearer ", "Bearer wrong", "Bearer é"):
            body = PIN if "POST" in route.methods else None
            assert ask(f"/api{route.path}", body, Authorization=wrong).status == 401
    assert ask("/api/graph").status == 200


def test_other_hosts_and_origins_are_refused_even_with_the_token(ask):
    for path in ("/", "/api/graph"):
        for host in ("example.test", "localhost.example.test:80", "localhost:80@example.test"):
            assert ask(path, Host=host).status == 403
        for origin in ("http://example.test", "http://127.0.0.1:1", "null"):
            assert ask(path, Origin=origin).status == 403
        assert ask(path, Host="localhost:9000", Origin="http://localhost:9000").status == 200


def test_the_page_is_open_and_has_a_strict_policy(ask):
    page = ask("/", Authorization=None)
    policy = page.getheader("Content-Security-Policy")
    assert (page.status, "default-src 'none'" in policy, "unsafe" in policy) == (200, True, False)
    assert ask("/..%2Fapp.py").status == 404


def test_bad_input_is_refused_by_name(ask):
    for path, body, expected in (
        ("/api/node?node_id=dsn", None, "There is no node"),
        ("/api/node?node_id=dns&as_of=soon", None, "as_of"),
        ("/api/steer", PIN | {"mode": "up"}, "mode"),
        ("/api/steer", "{", "not JSON"),
        ("/api/what-if", {}, "Give results"),
    ):
        response = ask(path, body)
        assert (response.status, expected in response.text) == (400, True)


@pytest.mark.parametrize("read_only", [True])
def test_read_only_refuses_steering_but_not_what_if(ask):
    assert "read-only" in ask("/api/steer", PIN).text
    assert ask("/api/what-if", {"results": [{"node_id": "dns", "success": 0}]}).status == 200


def test_the_answers_have_the_open_conflicts(ask, lab):
    lab.create(**answers("x", "x1", "x2"), **answers("y", "y1", "y2"))
    failed = lab.combine("x1", "y1", success=0)
    [conflict] = json.loads(ask("/api/answers").text)["conflicts"]["shown"]
    assert (conflict["source_node_id"], conflict["remaining_suspects"]) == (failed, ["x1", "y1"])


def test_the_best_so_far_follows_the_metric_and_forgets_what_is_retracted(ask, lab):
    fast = goal(questions=["x", "y"], metric={"name": "seconds", "direction": "min"})
    lab.create(**answers("x", "x1", "x2"), **answers("y", "y1", "y2"), fast=fast)
    for pair, seconds in {"x1 y1": 9, "x1 y2": 1, "x2 y1": 12, "x2 y2": 4}.items():
        lab.combine(*pair.split(), value=seconds)
    lab.retract(2)
    search = search_of(ask, "fast")
    steps = [(row["seconds"], row["node_id"] in search["records"]) for row in search["rows"]]
    assert steps == [(9, True), (12, False), (4, True)]


@pytest.mark.parametrize("target", [None, 10])
@pytest.mark.parametrize("steady_first", [True, False])
def test_the_chart_ends_on_the_best_that_the_status_names(ask, lab, target, steady_first):
    fast = goal(questions=["x", "y"], metric={"name": "ms", "direction": "min", "target": target})
    lab.create(**answers("x", "x1", "x2"), **answers("y", "y1", "y2"), fast=fast)
    steady, lucky = [("x1", 50)], [("x2", 40), ("x2", 90), ("x2", 95)]
    for answer, ms in steady + lucky if steady_first else lucky + steady:
        lab.combine(answer, "y1", value=ms)
    search = search_of(ask, "fast")
    best = lab.call("get_goal_status", goal_id="fast")["goals"][0]["best"]
    assert (best["node_id"], best["value"]) == (search["records"][-1], 50)
    assert {row["node_id"]: row["ms"] for row in search["rows"]} == {"x1+y1": 50, "x2+y1": 75}
