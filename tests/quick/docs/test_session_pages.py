import re
import shlex
import shutil
import sys

import pytest
from randen import Rng

from client.python.tests.programs import environment
from tests.support.manual import check_console, code_blocks, run_python, run_shell
from tests.support.programs import ROOT

REPLAY = "docs/replay.md"


def coupon_row(table):
    (row,) = (line.split() for line in table.splitlines() if "coupon" in line)
    return row


def test_the_sessions_page_shows_what_the_cli_prints(tmp_path):
    check_console(code_blocks("docs/sessions.md", "console"), tmp_path)


def test_a_rare_bug_is_found_in_the_log_and_replayed_with_no_key(tmp_path):
    checkout, service, replay = code_blocks(REPLAY, "python")
    start, export = code_blocks(REPLAY, "sh")
    table, divergence = code_blocks(REPLAY, "text")
    server, laptop = tmp_path / "server", tmp_path / "laptop"
    for machine in server, laptop:
        machine.mkdir()
        (machine / "checkout.py").write_text(checkout)

    # One in 5,000 of the page's 100,000 requests fails, so all pass in one run of 500 million.
    (server / "service.py").write_text(service)
    serve = f"""trap 'kill $!' EXIT
        until randen health >/dev/null; do sleep 0.1; done
        {shlex.quote(sys.executable)} service.py
        rm -r keys"""
    shown = run_shell([start, serve, export], server, environment())
    failures = [line for line in (server / "service.log").open() if "status=500" in line]
    assert 1 <= len(failures) < 60
    assert coupon_row(shown) == coupon_row(table)

    (laptop / "failed.record").write_text(failures[0].partition("record=")[2])
    with pytest.raises(AssertionError, match="UnknownKeyError.*record export"):
        run_python([replay], laptop, environment())
    shutil.copy(server / "failed.record", laptop)
    with pytest.raises(AssertionError, match="IndexError: list index out of range"):
        run_python([replay], laptop, environment())

    (laptop / "checkout.py").write_text(checkout.replace("len(COUPONS)", "len(COUPONS) - 1"))
    with pytest.raises(AssertionError, match=re.escape(divergence.strip())):
        run_python([replay], laptop, environment())


def test_a_span_carries_the_record():
    sdk = pytest.importorskip("opentelemetry.sdk.trace")
    exec(code_blocks(REPLAY, "python")[0], names := {})
    (call,) = re.findall(r"`(span\..*?)`", (ROOT / REPLAY).read_text())
    spans, provider, processor = [], sdk.TracerProvider(), sdk.SpanProcessor()
    processor.on_end = spans.append
    provider.add_span_processor(processor)
    with provider.get_tracer("shop").start_as_current_span("checkout") as span:
        result = names["checkout"](rng := Rng.from_seed("p"))
        exec(call, {"span": span, "rng": rng})
    with Rng.replay(spans[0].attributes["randen.record"]) as rng:
        assert names["checkout"](rng) == result
