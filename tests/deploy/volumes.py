"""Pod volumes, laid out as the kubelet lays them out."""

import os
import shutil
import tempfile
from pathlib import Path


def write_volume(directory, volume, secrets, fs_group):
    """Creates or updates the volume. `secrets` maps each Secret's name to its entries."""
    directory.mkdir(exist_ok=True)
    if "emptyDir" in volume:
        directory.chmod(0o777)
        return
    if source := volume.get("secret"):
        files = secrets[source["secretName"]]
    else:
        source = volume["projected"]
        files = {
            item["path"]: secrets[part["secret"]["name"]][item["key"]]
            for part in source["sources"]
            for item in part["secret"]["items"]
        }
    _swap_in(directory, files, source["defaultMode"], fs_group)


def _swap_in(directory, files, mode, group):
    """The files change at once, by way of ..data. Their visible names follow a moment later."""
    fresh = Path(tempfile.mkdtemp(prefix="..", dir=directory))
    fresh.chmod(0o755)
    for name, content in files.items():
        (fresh / name).write_bytes(content)
        (fresh / name).chmod(mode)
        if group is not None and os.geteuid() == 0:
            os.chown(fresh / name, 0, group)

    data = directory / "..data"
    stale = data.resolve() if data.exists() else None
    (directory / "..data_tmp").symlink_to(fresh.name)
    (directory / "..data_tmp").replace(data)
    visible = {path.name for path in directory.iterdir() if not path.name.startswith("..")}
    for name in files.keys() - visible:
        (directory / name).symlink_to(f"..data/{name}")
    for name in visible - files.keys():
        (directory / name).unlink()
    if stale:
        shutil.rmtree(stale)
