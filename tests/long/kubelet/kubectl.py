"""What a user does with kubectl."""

import base64
import json
from contextlib import contextmanager

from tests.long.deploy.tools import attempt, run

_TIMEOUT = "--timeout=540s"


def get(*what):
    return json.loads(run("kubectl", "get", "--output=json", *what))


def _list(objects):
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": list(objects)})


def create(objects):
    run("kubectl", "create", "--validate=false", "-f-", input=_list(objects))


def apply(objects):
    run("kubectl", "apply", "--server-side", "--validate=false", "-f-", input=_list(objects))


@contextmanager
def applied(objects):
    apply(objects)
    try:
        yield
    finally:
        flags = ["--cascade=foreground", "--ignore-not-found", _TIMEOUT]
        run("kubectl", "delete", *flags, "-f-", input=_list(objects))


def put_secrets(secrets):
    """`secrets` maps each name to all of its entries."""
    apply(
        {
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": {"name": name},
            "data": {entry: base64.b64encode(data).decode() for entry, data in entries.items()},
        }
        for name, entries in secrets.items()
    )


def _evidence():
    logs = attempt("kubectl", "logs", "--selector=!none", "--all-containers", "--prefix")
    return run("kubectl", "get", "pods,events") + logs.stdout + logs.stderr


def wait(condition, *what):
    done = attempt("kubectl", "wait", f"--for={condition}", _TIMEOUT, *what)
    assert done.returncode == 0, done.stderr + _evidence()


def wait_until(field, value, *what):
    wait(f"jsonpath={{{field}}}={value}", *what)
