"""The files and the command of an API server that has one user, its administrator."""

import json
import secrets

from tests.support.certificates import Authority


def prepare(home, port, etcd, namespace="default"):
    """Writes its credentials and a `kubeconfig` into `home`, and returns its command."""
    authority = Authority(home)
    identity = authority.issue("apiserver")
    token = secrets.token_hex()
    (home / "tokens").write_text(f"{token},admin,1,system:masters\n")
    cluster = {"server": f"https://127.0.0.1:{port}", "certificate-authority": str(authority.cert)}
    context = {"cluster": "test", "user": "test", "namespace": namespace}
    config = {
        "current-context": "test",
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": context}],
    }
    (home / "kubeconfig").write_text(json.dumps(config))
    return [
        "kube-apiserver",
        f"--etcd-servers={etcd}",
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        f"--secure-port={port}",
        f"--tls-cert-file={identity.cert}",
        f"--tls-private-key-file={identity.key}",
        f"--token-auth-file={home}/tokens",
        "--authorization-mode=RBAC",
        "--service-account-issuer=randend-test",
        f"--service-account-key-file={identity.cert}",
        f"--service-account-signing-key-file={identity.key}",
        "--service-cluster-ip-range=10.0.0.0/24",
    ]
