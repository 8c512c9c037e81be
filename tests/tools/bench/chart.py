"""The README's chart: our speed over a peer's, for the jobs that people ask about first."""

import math
from html import escape

BARS = [
    ("fill a buffer", "fill", "255 KiB", "OpenSSL AES-128-CTR"),
    ("fill a buffer", "fill", "255 KiB", "PCG64"),
    ("shuffle 10^6 items", "shuffle", "1000000", "std::shuffle on PCG64"),
    ("10^6 uniform reals", "numbers", "uniform, 1000000", "NumPy"),
    ("10^6 normals", "numbers", "normal, 1000000", "NumPy"),
    ("10^6 weighted draws", "weighted", "with replacement from 1000000, 1000000", "NumPy"),
    ("daemon: 32-byte calls", "RPC", "32 bytes, 64 in flight", "Vault"),
    ("daemon: Python, 10^6 normals", "python client", "normal, 10^6", "NumPy"),
    ("daemon: Go Source", "go client", "Source", "crypto/rand"),
    ("CLI: shuffle 10^7 lines", "CLI", "shuffle, 10000000 lines", "shuf"),
    ("CLI: 2 GB of bytes", "CLI", "bytes 2000000000", "openssl"),
]
WIDTH, ROW, TOP, EVEN, DOUBLING = 720, 22, 34, 380, 52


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
            f'<text x="{max(EVEN, end) + 6}" y="{y + 13}">{ratio:.1f}</text>',
        ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
        'font-family="sans-serif" font-size="13">\n' + "\n".join(shapes) + "\n</svg>\n"
    )
