import pytest

from hypotree.model.units import Quantity, UnitMismatch, convert, read_quantity, unit_in_name

READ = {
    "640 us": (640, "us"),
    "640µs": (640, "us"),
    "1.5 seconds": (1.5, "s"),
    "1m07s": (67, "s"),
    "0m1.204s": (1.204, "s"),
    "1h 2min 3s": (3723, "s"),
    "0:01.32": (1.32, "s"),
    "1:02:03": (3723, "s"),
    "0 days 00:00:30.5": (30.5, "s"),
    "1 day, 0:00:01": (86401, "s"),
    "12.5k": (12500, None),
    "1.2k req/s": (1200, "req/s"),
    "3.2 MiB": (3.2, "MiB"),
    "12KB": (12, "kB"),
    "85%": (85, "%"),
    "60 °C": (60, "°C"),
    "60 C": (60, "°C"),
    "1520 ns/op": (1520, "ns/op"),
    "1,520 B/op": (1520, "B/op"),
    "-3e-2": (-0.03, None),
}


def test_quantities_are_read():
    assert {text: read_quantity(text) for text in READ} == {
        text: Quantity(*each) for text, each in READ.items()
    }


def test_other_text_is_no_quantity():
    texts = ["", "3 at", "3 in", "1 a", "4 apples", "1.2.3", "2031-02-03", "1,5", "3 and/or", "ms"]
    assert [text for text in texts if read_quantity(text)] == []


def test_units_in_names():
    names = {
        "latency_ms": "ms",
        "latencyMs": "ms",
        "Time (s)": "s",
        "time (min)": "min",
        "memory [GB]": "GB",
        "peak_kb": "kB",
        "seconds": "s",
        "Temp (C)": "°C",
        "ns/op": "ns/op",
        "ns_per_op": "ns/op",
        "tokens_per_second": "/s",
        "tok_s": "/s",
        "read_mb_s": "MB/s",
        "eval/time_ms": "ms",
    } | dict.fromkeys(["loss", "loss_min", "top_k", "model_A", "loss (val)", "eval/loss"])
    assert {name: unit_in_name(name) for name in names} == names


@pytest.mark.parametrize(
    ("text", "unit", "number"),
    [
        ("640 us", "ms", 0.64),
        ("1.3 s", "µs", 1_300_000),
        ("2 KiB", "bytes", 2048),
        ("1.2G", "MB", 1200),
        ("12.5k", "req/s", 12500),
        ("1.5 Kops/s", "ops/s", 1500),
        ("120 tok/s", "/s", 120),
        ("0.5 M", "mM", 500),
        ("7", "ms", 7),
        pytest.param("5m", "s", 300, marks=pytest.mark.slow),
        pytest.param("300 K", "°C", 26.85, marks=pytest.mark.slow),
        pytest.param("8 Mb/s", "MB/s", 1, marks=pytest.mark.slow),
    ],
)
def test_converting(text, unit, number):
    assert convert(read_quantity(text), unit) == number


def test_what_cannot_be_converted_is_refused():
    for text, unit in [("3 MB", "s"), ("3 B", "%"), ("2 it/s", "s/it"), ("3 Mb", "MB")]:
        with pytest.raises(UnitMismatch, match="cannot be converted"):
            convert(read_quantity(text), unit)
