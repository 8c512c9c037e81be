"""Opens the shop, buys until a receipt is wrong, and replays that order. ./dev shop runs it."""

import json
import os
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

SHOP = Path(__file__).resolve().parent
BUILT = SHOP / "target"
BIN = SHOP.parents[2] / "bazel-bin"
RANDEN, RANDEND = f"{BIN}/client/cli/randen", f"{BIN}/server/randend"
SERVICES = {
    "storefront": ["node", f"{SHOP}/storefront/target/storefront.js"],
    "pricing": ["java", "-cp", f"{BUILT}:{os.environ['RANDEN_JAVA_CLASSPATH']}", "Pricing"],
    "shipping": [f"{BUILT}/shipping"],
}


def run(*command: str, given: str = "") -> str:
    return subprocess.check_output(command, input=given, text=True).strip()


@contextmanager
def running(command: list[str], log: Path) -> Iterator[subprocess.Popen[bytes]]:
    with log.open("w") as out, subprocess.Popen(command, stdout=out) as process:
        try:
            yield process
        finally:
            process.terminate()


def start(stack: ExitStack, folder: Path, service: str, *args: str) -> str:
    """Returns the service's URL. The first line of its log is its port."""
    log = folder / f"{service}.log"
    process = stack.enter_context(running([*SERVICES[service], "serve", *args], log))
    while not log.read_text().endswith("\n"):
        if process.poll() is not None:
            raise SystemExit(f"{service} did not start")
        time.sleep(0.05)
    return f"http://127.0.0.1:{int(log.read_text())}"


def buy_until_wrong(storefront: str) -> dict[str, Any]:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    # About one order in 220 goes wrong.
    for number in range(1, 10_000):
        with direct.open(storefront, data=b"") as reply:
            receipt: dict[str, Any] = json.load(reply)
        if receipt["cents"] < 0:
            print(f"\nOrder {number} pays the customer:\n{json.dumps(receipt)}")
            return receipt
    raise SystemExit("Every receipt was right.")


def export_logged_record(log: Path, order: str, daemon: str) -> str:
    (line,) = (line for line in log.read_text().splitlines() if order in line)
    print(line)
    return run(RANDEN, "record", "export", "--server", daemon, given=line)


def main() -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="shop-")))
        keys, daemon = folder / "keys", f"unix:{folder}/socket"
        keys.mkdir()
        run(RANDEN, "keygen", "-o", f"{keys}/current")
        flags = [f"--listen={daemon}", f"--keys={keys}", "--sessions=keyed", "--metrics="]
        stack.enter_context(running([RANDEND, *flags], folder / "randend.log"))
        pricing = start(stack, folder, "pricing", daemon)
        shipping = start(stack, folder, "shipping", daemon)
        receipt = buy_until_wrong(start(stack, folder, "storefront", daemon, pricing, shipping))

        print("\nEach service logged a sealed record, which the daemon exports:")
        exported = {
            service: export_logged_record(folder / f"{service}.log", receipt["order"], daemon)
            for service in SERVICES
        }

    print("\nThe shop and the daemon have stopped, and the key file is gone. Pricing drew:")
    print(run(RANDEN, "record", "show", given=exported["pricing"]))
    print("\nEach service's own code replays the order:")
    for service, command in SERVICES.items():
        print(f"{service}: {run(*command, 'replay', given=exported[service])}")


if __name__ == "__main__":
    main()
