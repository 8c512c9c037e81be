"""The README's chart: our speed over a peer's, for the jobs that people ask about first."""

import math
from html import escape

from tests.tools.bench import report
from tests.tools.bench.targets import PYTHON_REQUEST

BARS = [
    ("a request in C++", "C++ request", "ten small draws", "mt19937_64 from an HMAC"),
    (
        "a request in Python",
        "python client",
        PYTHON_REQUEST,
        "NumPy from an HMAC",
    ),
    ("a request in Go", "Go request", "ten small draws", "ChaCha8 from an HMAC"),
    ("a request in Go", "Go request", "ten small draws", "a call for each draw"),
    ("daemon: JSON calls", "RPC", "32 bytes as JSON", "Vault"),
    ("daemon: Python, 10^6 normals", "python client", "normal, 10^6", "NumPy"),
    ("fill a buffer", "fill", "255 KiB", "OpenSSL AES-128-CTR"),
    ("shuffle an array of 10^6", "python in-process", "shuffled array, 10^6", "NumPy"),
    ("10^6 normals", "python in-process", "normal, 10^6", "NumPy"),
    ("a normal for each id", "python in-process", "a normal for each integer id, 10^6", "JAX"),
    ("CLI: shuffle 10^7 lines", "CLI", "shuffle, 10000000 lines", "shuf"),
]
WIDTH, ROW, TOP, EVEN, DOUBLING = 720, 22, 34, 460, 32


def draw(results):
    height = TOP + ROW * len(BARS) + 10
    shapes = [
        f'<rect width="{WIDTH}" height="{height}" fill="white"/>',
        '<text x="10" y="20" font-weight="bold">Times as fast as the peer (logarithmic)</text>',
        f'<path d="M{EVEN} {TOP - 4}V{height - 6}" stroke="#444"/>',
    ]
    for position, (job, group, case, peer) in enumerate(BARS):
        ratio = results.speed_up(group, case, peer)
        y, end = TOP + ROW * position, EVEN + round(DOUBLING * math.log2(ratio))
        colour = "#2b7bba" if ratio >= 1 else "#d9822b"
        shapes += [
            f'<text x="10" y="{y + 13}">{escape(job)} '
            f'<tspan fill="#666">vs {escape(peer)}</tspan></text>',
            f'<rect x="{min(EVEN, end)}" y="{y}" width="{abs(end - EVEN)}" height="16" '
            f'fill="{colour}"/>',
            f'<text x="{max(EVEN, end) + 6}" y="{y + 13}">{report.ratio(ratio)}</text>',
        ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
        'font-family="sans-serif" font-size="13">\n' + "\n".join(shapes) + "\n</svg>\n"
    )
