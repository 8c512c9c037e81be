"""A real Prometheus scrapes two replicas, and answers every alert and dashboard query."""

import json
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlencode

import grpc
import pytest
import yaml
from randen.v1 import random_pb2 as pb
from randen.v1.random_pb2_grpc import RandomServiceStub

from tests.long.deploy import rotation
from tests.long.deploy.manifests import CHART, chart, config_maps, pod_template
from tests.long.deploy.pod import Pod
from tests.long.deploy.tools import http_get, run, server, wait_for

URL = "http://127.0.0.1:9090"
ALERTS = CHART / "files/alerts.yaml"
ALERT_TESTS = Path(__file__).with_name("alerts_test.yaml")
RULES = yaml.safe_load(ALERTS.read_text())["groups"][0]["rules"]
DASHBOARD = json.loads((CHART / "files/dashboard.json").read_text())
TARGETS = {
    f"{panel['title']} {target['refId']}": target
    for panel in DASHBOARD["panels"]
    for target in panel.get("targets", [])
}


def api(path, **parameters):
    return json.loads(http_get(f"{URL}/api/v1/{path}?{urlencode(parameters)}"))["data"]


def query(expression):
    """Fills in the dashboard's variables as Grafana would, and returns each result's labels."""
    variables = {"$namespace": ".*", "$job": "randend", "$__rate_interval": "5m"}
    for name, value in variables.items():
        expression = expression.replace(name, value)
    return [result["metric"] for result in api("query", query=expression)["result"]]


def selectors(expression):
    """Each metric name with its matchers: every word that is no function, operator or label."""
    bare = re.sub(
        r"\b(by|on) \(.*?\)|\[.*?\]|\b(and|or|unless|group_left|sum|count|max)\b", "", expression
    )
    return re.findall(r"\b[a-z]\w*\b(?:\{.*?\}|(?![({]))", bare)


def make_calls(stub):
    stub.GetBytes(pb.GetBytesRequest(size=32))
    stub.Shuffle(pb.ShuffleRequest(size=500_000))
    rotation.shuffle(stub, rotation.OLD_ID)
    with suppress(grpc.RpcError):
        rotation.shuffle(stub, "0" * 16)


@pytest.fixture(scope="module")
def prometheus(image, tls_secret, connect, tmp_path_factory):
    """The second replica has a slow kernel and a key that the first lacks."""

    def replica(ip, keys, *flags):
        team = {"name": "team", "identities": ["dns:localhost"], "keySecret": "randend-keys"}
        objects = chart(callers=[team], bindAddress=ip, extraArgs=flags)
        mounted = rotation.key_secret(keys) | tls_secret | config_maps(objects)
        return Pod(image, pod_template(objects)["spec"], mounted, ip)

    home = tmp_path_factory.mktemp("prometheus")
    targets = {"targets": ["127.0.2.1:7311", "127.0.2.2:7311"], "labels": {"namespace": "shop"}}
    config = {
        "global": {"scrape_interval": "2s", "evaluation_interval": "2s"},
        "rule_files": [str(ALERTS)],
        "scrape_configs": [{"job_name": "randend", "static_configs": [targets]}],
    }
    (home / "config.yaml").write_text(yaml.safe_dump(config))
    with (
        replica("127.0.2.1", rotation.START),
        replica("127.0.2.2", rotation.ADDED, "--kernel=portable"),
        connect("127.0.2.1:7310") as channel,
        server(
            home / "log",
            lambda: len(query("count_over_time(randen_build_info[5m]) >= 1")) == 2,
            "prometheus",
            f"--config.file={home}/config.yaml",
            f"--storage.tsdb.path={home}/data",
            f"--web.listen-address={URL.removeprefix('http://')}",
        ),
    ):
        make_calls(RandomServiceStub(channel))
        wait_for(lambda: query('grpc_server_handled_total{grpc_code="FailedPrecondition"} > 0'))
        wait_for(lambda: len(query("count_over_time(randen_build_info[5m]) >= 3")) == 2)
        yield


def test_selectors_finds_every_name():
    expression = 'sum by (a) (rate(x_total{b=~"c|d"}[5m])) > time() and on (e) up'
    assert selectors(expression) == ['x_total{b=~"c|d"}', "up"]


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule["alert"])
def test_alert_names_series_and_labels_that_exist(prometheus, rule):
    labels = set()
    for selector in selectors(rule["expr"]):
        series = query(selector)
        assert series, selector
        labels.update(*series)
        for label, choices in re.findall(r'(\w+)=~"(.*?)"', selector):
            assert {each[label] for each in series} == set(choices.split("|"))
    assert set(re.findall(r"\$labels\.(\w+)", str(rule["annotations"]))) <= labels


@pytest.mark.parametrize("name", TARGETS)
def test_panel_has_data_and_a_legend(prometheus, name):
    results = query(TARGETS[name]["expr"])
    assert results
    for labels in results:
        assert set(re.findall(r"{{(\w+)}}", TARGETS[name]["legendFormat"])) <= labels.keys()


def test_dashboard_variables_have_values(prometheus):
    for variable in DASHBOARD["templating"]["list"][1:]:
        selector, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]).groups()
        assert label in query(selector)[0]


def test_only_the_faults_of_these_replicas_raise_alerts(prometheus):
    def raised():
        return {alert["labels"]["alertname"] for alert in api("alerts")["alerts"]}

    faults = {"RandendSlowKernel", "RandendKeysDisagree", "RandendCertificateExpiresSoon"}
    wait_for(lambda: raised() == faults, raised)


def test_each_alert_has_a_case_that_fires():
    cases = [
        c
        for test in yaml.safe_load(ALERT_TESTS.read_text())["tests"]
        for c in test["alert_rule_test"]
    ]
    firing = {case["alertname"] for case in cases if case.get("exp_alerts")}
    assert firing == {rule["alert"] for rule in RULES}


def test_promtool_sees_each_alert_fire():
    assert "SUCCESS" in run("promtool", "test", "rules", ALERT_TESTS)
