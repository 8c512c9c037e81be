"""A cluster of one node in the machine, for kubectl and Helm outside it."""

import shlex

from tests.long.deploy import apiserver
from tests.long.deploy.tools import attempt, wait_for
from tests.support.daemon import free_port
from tests.support.programs import ROOT

NODE = "node"
_NODE_IP = "10.88.0.1"
_CONTROLLERS = "deployment,replicaset,job,endpointslice,garbagecollector"


def start(machine, image, home):
    """Returns the path of a kubeconfig, once the API server answers and the rest is starting.

    `home` and the API server's port are the same in the machine, so one kubeconfig serves both.
    """
    port = free_port()
    command = apiserver.prepare(home, port, etcd="http://127.0.0.1:2379")
    for file in [*home.iterdir(), *(ROOT / "tests/long/kubelet/node").iterdir(), image]:
        machine.copy(file, home / file.name)
    machine.run(f"cd {home} && bash prepare.sh {_NODE_IP} {image.name}")

    def launch(*words):
        machine.run(f"systemd-run --unit={words[0]} --working-directory={home} {shlex.join(words)}")

    launch("etcd", "--data-dir=/run/etcd")
    launch(
        *command,
        "--kubelet-preferred-address-types=InternalIP",
        # No controller runs that would lift a new node's taint, or make service accounts.
        "--disable-admission-plugins=TaintNodesByCondition,ServiceAccount",
        # With one user there is nothing to share out, and it costs time.
        "--enable-priority-and-fairness=false",
    )
    machine.forward(f"127.0.0.1:{port}", port)
    kubeconfig = f"--kubeconfig={home}/kubeconfig"
    wait_for(
        lambda: attempt("kubectl", kubeconfig, "get", "--raw=/readyz").returncode == 0,
        lambda: machine.run("journalctl --lines=40"),
    )

    alone = [kubeconfig, "--leader-elect=false", "--secure-port=0"]
    launch("kubelet", kubeconfig, "--config=kubelet.yaml", f"--node-ip={_NODE_IP}")
    launch("kube-scheduler", *alone)
    launch("kube-controller-manager", *alone, f"--controllers={_CONTROLLERS}")
    return home / "kubeconfig"
