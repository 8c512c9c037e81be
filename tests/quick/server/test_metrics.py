import re
from concurrent.futures import ThreadPoolExecutor

from randen.v1 import random_pb2 as pb

from tests.support.certificates import Authority
from tests.support.daemon import KEY, KEY_ID, Daemon
from tests.support.observe import failure, total
from tests.support.programs import ROOT


def test_every_series_is_there_from_the_start_and_in_the_manual(tmp_path):
    ca = Authority(tmp_path)
    tls = [*ca.issue("server").server_flags(), f"--tls_client_ca={ca.cert}"]
    with Daemon(*tls, keys={"current": KEY}, tcp=True) as daemon:
        metrics, text = daemon.metrics(), daemon.get("/metrics")
        info = daemon.stub.GetInfo(pb.GetInfoRequest())
    for method in pb.DESCRIPTOR.services_by_name["RandomService"].methods:
        kind = "server_stream" if method.server_streaming else "unary"
        labels = f'grpc_method="{method.name}",grpc_service="randen.v1.RandomService"'
        labels += f',grpc_type="{kind}"'
        assert metrics[f"grpc_server_started_total{{{labels}}}"] == 0
        assert metrics[f'grpc_server_handled_total{{grpc_code="Unavailable",{labels}}}'] == 0
        assert metrics[f'grpc_server_handling_seconds_bucket{{{labels},le="+Inf"}}'] == 0
    assert metrics[f'randen_kernel_info{{kernel="{info.kernel}"}}'] == 1
    assert metrics[f'randen_build_info{{version="{info.version}"}}'] == 1
    assert metrics[f'randen_key_info{{current="true",key_id="{KEY_ID}"}}'] == 1
    assert metrics["process_resident_memory_bytes"] > 1e6

    manual = (ROOT / "docs/reference/daemon.md").read_text()
    first_column = "".join(re.findall(r"^\| [^|]+", manual, re.MULTILINE))
    documented = re.findall(r"`((?:grpc|randen|process)_\w+)", first_column)
    assert sorted(re.findall(r"^# TYPE (\w+)", text, re.MULTILINE)) == sorted(documented)


def test_counts_from_many_threads_are_exact():
    seeded, keyed = pb.Session(seed="s"), pb.Session(seed="s", key_id=KEY_ID)
    with Daemon(keys={"current": KEY}) as daemon, ThreadPoolExecutor(8) as threads:
        stub = daemon.stub
        list(threads.map(stub.GetBytes, [pb.GetBytesRequest(size=32)] * 500))
        failure(stub.GetBytes, pb.GetBytesRequest())
        list(stub.StreamBytes(pb.StreamBytesRequest(session=seeded, size=1000, chunk_size=300)))
        stub.Shuffle(pb.ShuffleRequest(session=keyed, size=500_000))
        stub.Batch(pb.BatchRequest(draws=[{"get_bytes": {"size": 5}}, {"shuffle": {"size": 7}}]))

        def by_mode(name):
            return [total(daemon, name, mode=mode) for mode in ("fresh", "seeded", "keyed")]

        def calls(name, **labels):
            return total(daemon, f"grpc_server_{name}", grpc_method="GetBytes", **labels)

        assert by_mode("randen_generated_bytes_total") == [500 * 32 + 5, 1000, 0]
        assert by_mode("randen_generated_items_total") == [7, 0, 500_000]
        assert calls("started_total") == calls("handling_seconds_count") == 501
        assert calls("handled_total", grpc_code="OK") == 500
        assert calls("handled_total", grpc_code="InvalidArgument") == 1
        assert calls("handling_seconds_sum") > 0
        assert total(daemon, "grpc_server_handled_total", grpc_code="OK") == 503
