"""./dev shop --test runs this, once it has built the services."""

import json
import re
import subprocess
import sys
from pathlib import Path

from randen import Client


def test_the_incident_replays_in_every_service():
    printed = subprocess.check_output(
        [sys.executable, Path(__file__).with_name("run.py")], text=True
    )
    receipt, *logged = map(json.loads, re.findall(r"^\{.*", printed, re.MULTILINE))
    assert receipt["cents"] < 0
    assert printed.splitlines()[-3:] == [
        f"storefront: order {receipt['order']} with a {receipt['gift']}",
        f"pricing: {receipt['cents']} cents",
        f"shipping: {receipt['parcel']}",
    ]
    assert "wheel of fortune" in printed
    assert "secret" not in printed

    front, *downstream = (".".join(line["record"].split(".")[1:4]) for line in logged)
    assert front.startswith("randen1.keyed.")
    with Client("unix:/nowhere") as client:
        session = client.session(front)
        assert downstream == [session.child(name).token for name in ("pricing", "shipping")]
