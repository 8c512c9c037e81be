"""What the chart renders, and what it refuses to."""

import json

import pytest
import yaml

from tests.long.deploy.manifests import CHART, chart, helm_template, only, pod_template
from tests.long.deploy.tools import VERSION, run


def container(objects):
    return pod_template(objects)["spec"]["containers"][0]


def caller(name, identity=None, **more):
    return {"name": name, "identities": [identity or f"dns:{name}"]} | more


def test_lints_with_only_the_required_values():
    required = "--set=existingSecret=keys,tls.clientCASecret=clients"
    assert "WARN" not in run("helm", "lint", "--strict", CHART, required)


def test_has_the_product_version():
    described = yaml.safe_load((CHART / "Chart.yaml").read_text())
    assert described["version"] == described["appVersion"] == VERSION


def test_schema_covers_every_value():
    schema = json.loads((CHART / "values.schema.json").read_text())
    values = yaml.safe_load((CHART / "values.yaml").read_text())
    assert schema["properties"].keys() - {"global", "enabled"} == values.keys()


def test_defaults_are_closed_and_stay_available():
    objects = chart()
    assert objects == chart()
    assert "Secret" not in {each["kind"] for each in objects}
    args = container(objects)["args"]
    assert "--tls_client_ca=/etc/randend/tls/ca.crt" in args
    assert "--allow_unauthenticated" not in args
    assert "--max_connection_age=300s" in args
    assert only("Deployment", objects)["spec"]["strategy"]["rollingUpdate"]["maxUnavailable"] == 0
    assert only("PodDisruptionBudget", objects)["spec"]["maxUnavailable"] == 1
    policy = only("NetworkPolicy", objects)["spec"]
    assert "Egress" in policy["policyTypes"] and "egress" not in policy


def test_http_is_off_until_it_is_asked_for_and_then_has_the_same_clients():
    assert "7312" not in str(chart())
    objects = chart(http={"enabled": True})
    assert "--listen_http=0.0.0.0:7312" in container(objects)["args"]
    for service in (each for each in objects if each["kind"] == "Service"):
        assert {"name": "https", "port": 7312, "targetPort": "http"} in service["spec"]["ports"]
    rules = only("NetworkPolicy", objects)["spec"]["ingress"]
    assert [{"port": "grpc"}, {"port": "http"}] in [rule["ports"] for rule in rules]


def test_no_peers_means_nobody():
    policy = only("NetworkPolicy", chart(networkPolicy={"clients": []}))["spec"]
    assert [rule["ports"] for rule in policy["ingress"]] == [[{"port": "metrics"}]]


def test_a_meshs_proxy_can_be_given_egress_and_its_own_port():
    rules = [{"ports": [{"port": 15012}]}]
    policy = only("NetworkPolicy", chart(networkPolicy={"egress": rules, "extraIngress": rules}))
    assert policy["spec"]["egress"] == policy["spec"]["ingress"][2:] == rules


def test_with_no_memory_limit_the_daemon_is_not_told_the_nodes():
    assert "memory" not in str(container(chart(resources={"limits": None}))["args"])


def test_only_a_change_of_key_secrets_restarts_the_pods():
    a, b = caller("a", keySecret="a"), caller("b", work_per_second=10**12)
    alone = pod_template(chart(callers=[a]))
    assert pod_template(chart(callers=[a | {"identities": ["urn:a"]}, b])) == alone
    assert pod_template(chart(callers=[a, b | {"keySecret": "b"}])) != alone


def test_the_callers_file_has_each_field():
    fields = {"sessions": "keyed", "max_connections": 5, "work_per_second": 10**12}
    odd = 'https://a/"b",#c'
    data = only("ConfigMap", chart(callers=[caller("a", odd, keySecret="k", **fields)]))["data"]
    assert json.loads(data["callers.json"]) == {"callers": [caller("a", odd, keys="k", **fields)]}


def test_grace_period_outlasts_the_shutdown():
    spec = pod_template(chart(shutdown={"delaySeconds": 20, "timeoutSeconds": 40}))["spec"]
    assert spec["terminationGracePeriodSeconds"] > 60


def test_autoscaler_owns_the_replica_count():
    objects = chart(autoscaling={"enabled": True})
    deployment = only("Deployment", objects)
    assert "replicas" not in deployment["spec"]
    target = only("HorizontalPodAutoscaler", objects)["spec"]["scaleTargetRef"]
    assert target["name"] == deployment["metadata"]["name"]


def test_digest_replaces_the_tag():
    digest = "sha256:" + "ab" * 32
    assert container(chart(image={"digest": digest, "tag": "1"}))["image"] == f"randend@{digest}"


def test_extra_arguments_stay_text():
    odd = '--kernel=a: #b\n- "c"'
    assert container(chart(extraArgs=[odd]))["args"][-1] == odd


def test_service_monitor_scrapes_each_replica_once():
    objects = chart(serviceMonitor={"enabled": True, "labels": {"release": "prometheus"}})
    monitor = only("ServiceMonitor", objects)
    assert monitor["metadata"]["labels"]["release"] == "prometheus"
    wanted = monitor["spec"]["selector"]["matchLabels"].items()
    services = [each for each in objects if each["kind"] == "Service"]
    (service,) = (each for each in services if wanted <= each["metadata"]["labels"].items())
    assert monitor["spec"]["endpoints"][0]["port"] in [p["name"] for p in service["spec"]["ports"]]


def test_alerts_and_dashboard_arrive_unchanged():
    objects = chart(prometheusRule={"enabled": True}, dashboard={"enabled": True})
    alerts = yaml.safe_load((CHART / "files/alerts.yaml").read_text())
    assert only("PrometheusRule", objects)["spec"] == alerts
    dashboard = json.loads((CHART / "files/dashboard.json").read_text())
    assert json.loads(only("ConfigMap", objects)["data"]["randend.json"]) == dashboard


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"existingSecret": ""}, "randen keygen"),
        ({"existingSecret": "My Keys"}, "existingSecret"),
        ({"existingSecrets": "keys"}, "existingSecrets"),
        ({"tls": {"enabled": False}}, "allowUnauthenticated=true"),
        ({"tls": {"existingSecret": "randend-keys"}}, "can't also hold certificates"),
        ({"allowUnauthenticated": "false"}, "allowUnauthenticated"),
        ({"allowUnauthenticated": True, "tls": {"clientCASecret": "ca"}}, "has no effect"),
        ({"tls": {"clientCASecret": ""}}, "set one of tls.clientCASecret"),
        ({"tls": {"clientCAConfigMap": "bundle"}}, "set one of tls.clientCASecret"),
        ({"callers": []}, "existingSecret or callers is required"),
        ({"callers": [caller("a")], "existingSecret": "keys"}, "as a caller's keySecret"),
        ({"callers": [caller("a")], "allowUnauthenticated": True}, "known by their certificates"),
        ({"callers": [caller("a"), caller("a", "dns:b")]}, "have the same name a"),
        ({"callers": [caller("a"), caller("b", "dns:A")]}, "a and b have the same identity"),
        ({"callers": [caller(n, keySecret="k") for n in "ab"]}, "have the same keySecret k"),
        ({"callers": [caller("a", keySecret="randend-tls")]}, "can't also hold certificates"),
        ({"callers": [caller("a", keySecret="../k")]}, "keySecret"),
        ({"callers": [caller("a", keys="k")]}, "keys"),
        ({"callers": [caller("a", sessions="keyed")]}, "no keySecret"),
        ({"callers": [caller("a", max_connections=0)]}, "max_connections"),
        ({"callers": [caller("a b", "dns:a")]}, "name"),
        *(
            ({"callers": [caller("a", identity)]}, "identities")
            for identity in ["a.svc", "dns:*.svc", "spiffe://Corp/a", "socket:///run/a"]
        ),
        ({"sessions": "some"}, "sessions"),
        ({"replicaCount": -1}, "replicaCount"),
        ({"podDisruptionBudget": {"maxUnavailable": 0}}, "maxUnavailable"),
        ({"autoscaling": {"enabled": True, "minReplicas": 11}}, "(11) is above"),
        ({"autoscaling": {"enabled": True}, "resources": {"requests": None}}, "requests.cpu"),
        ({"podLabels": {"app.kubernetes.io/name": "x"}}, "podLabels can't set"),
    ],
)
def test_refuses_with_the_cause(values, cause):
    done = helm_template(**values)
    assert done.returncode != 0
    assert cause in done.stderr
