"""Pod volumes, laid out as the kubelet lays them out."""

import os
import shutil
import tempfile
from pathlib import Path


def write_volume(directory, volume, secrets, fs_group):
    """Creates or updates the volume. `secrets` has each Secret's and ConfigMap's entries."""
    directory.mkdir(exist_ok=True)
    if "emptyDir" in volume:
        directory.chmod(0o777)
        return
    if source := volume.get("secret") or volume.get("configMap"):
        files = secrets[source.get("secretName") or source["name"]]
    else:
        source, files = volume["projected"], {}
        for part in source["sources"]:
            files |= _projected(part.get("secret") or part["configMap"], secrets)
    _swap_in(directory, files, source["defaultMode"], fs_group)


def _projected(part, secrets):
    entries = secrets.get(part["name"], {}) if part.get("optional") else secrets[part["name"]]
    if "items" not in part:
        return entries
    return {item["path"]: entries[item["key"]] for item in part["items"]}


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
