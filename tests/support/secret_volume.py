"""Key directories as Kubernetes mounts them."""

import shutil
import tempfile
from pathlib import Path


def publish(directory, keys):
    """Updates a Secret's volume as the kubelet does. `keys` maps file names to keys."""
    version = Path(tempfile.mkdtemp(prefix="..", dir=directory))
    for name, key in keys.items():
        (version / name).write_text(key.hex() + "\n")
    (directory / "..data_tmp").symlink_to(version.name)
    (directory / "..data_tmp").rename(directory / "..data")
    for name in keys:
        if not (directory / name).is_symlink():
            (directory / name).symlink_to(f"..data/{name}")
    for old in directory.iterdir():
        if old.name not in (*keys, "..data", version.name):
            old.unlink() if old.is_symlink() else shutil.rmtree(old)
