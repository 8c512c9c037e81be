"""notice.py WASM_ENV FOLDER writes the WebAssembly module's NOTICE, with the licences' texts."""

import sys
from pathlib import Path

from deploy.package.common import ENV
from deploy.package.contents import packages_of


def notice(wasm_env: Path) -> str:
    (emscripten,) = wasm_env.glob("lib/emscripten-*")
    # The archive that the module's Abseil comes from lacks its licence, so take conda-forge's.
    abseil, sodium = packages_of(ENV, [ENV / "lib/libabsl_base.so", ENV / "lib/libsodium.so"])
    licences = {
        "Abseil": abseil.texts(),
        "libsodium": sodium.texts(),
        "libc++": [emscripten / "system/lib/libcxx/LICENSE.TXT"],
        "compiler-rt": [emscripten / "system/lib/compiler-rt/LICENSE.TXT"],
        "musl": [emscripten / "system/lib/libc/musl/COPYRIGHT"],
        "Emscripten": [emscripten / "LICENSE"],
    }
    parts = [
        Path("client/go/rng/NOTICE").read_text(encoding="utf-8"),
        "The licences follow. That of utf8_range has the same MIT terms as that of musl.\n",
    ]
    for name, files in licences.items():
        parts += [f"==== {name} ====\n", *(file.read_text(encoding="utf-8") for file in files)]
    return "\n".join(parts)


if __name__ == "__main__":
    wasm_env, folder = map(Path, sys.argv[1:])
    folder.mkdir(exist_ok=True)
    (folder / "NOTICE").write_text(notice(wasm_env), encoding="utf-8")
