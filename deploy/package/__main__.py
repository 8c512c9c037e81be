"""Writes the tarballs, the wheels, the image and their checksums to dist/."""

import hashlib
import shutil
import tempfile
from pathlib import Path

from deploy.package.common import VERSION, run, write_tar
from deploy.package.image import write_image
from deploy.package.target import TARGETS
from deploy.package.trees import lay_out_image, lay_out_tarball
from deploy.package.wheels import write_client_wheel, write_engine_wheel


def build(scratch: Path, out: Path) -> None:
    for target in TARGETS:
        name = f"randend-{VERSION}-linux-{target.cpu}"
        prefix = scratch / f"tarball-{target.cpu}" / name
        lay_out_tarball(target, prefix)
        write_tar(prefix.parent, out / f"{name}.tar")
        run("gzip", "--no-name", out / f"{name}.tar")
        lay_out_image(target, prefix, scratch / target.architecture)
        write_engine_wheel(target, out)
    roots = {target.architecture: scratch / target.architecture for target in TARGETS}
    write_image(roots, out / f"randend-{VERSION}.oci.tar")
    write_client_wheel(out)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "out")
        out.mkdir()
        build(Path(scratch), out)
        shutil.copytree(out, "dist", dirs_exist_ok=True)
    # These include the clients that ./dev package has written before.
    files = sorted(Path("dist").glob(f"*-{VERSION}[-.]*"))
    sums = (f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in files)
    Path("dist/SHA256SUMS").write_text("".join(sums))
    for file in files:
        print(f"{file.stat().st_size / 1e6:6.2f} MB  {file}")


if __name__ == "__main__":
    main()
