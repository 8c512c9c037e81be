#!/usr/bin/env bash
# linux.sh DIR writes Debian's Linux kernel to DIR/vmlinuz, for Bochs to boot. It installs nothing.
set -euo pipefail

mkdir -p "$1"
cd "$1"
trap 'rm -f ./*.deb' EXIT
package=$(apt-cache depends linux-image-cloud-amd64 | sed -n 's/.*Depends: \(linux-image-.*\)/\1/p')
: "${package:?apt knows no linux-image-cloud-amd64; run apt-get update}"
apt-get -qq -o "APT::Sandbox::User=$(id -un)" download "$package"
dpkg-deb --fsys-tarfile ./*.deb | tar --extract --to-stdout --wildcards './boot/vmlinuz-*' >vmlinuz
