#!/usr/bin/env bash
# sysroot.sh DIR unpacks Debian's libraries for POWER into DIR. It needs no root and
# installs nothing: apt runs with a state of its own, against this machine's Debian mirror.
set -euo pipefail

arch=ppc64el sysroot=$1
# The first release whose Abseil takes std::string_view.
release=forky

# shellcheck disable=SC2016  # apt expands it.
mirror=${DEBIAN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)}
: "${mirror:?apt knows no Debian mirror; run apt-get update, or set DEBIAN_MIRROR}"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir -p lists/partial
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $release main" >sources
options=(
  -o "APT::Architecture=$arch" -o "APT::Architectures=$arch" -o Acquire::Languages=none
  -o "Dir::Etc::SourceList=$work/sources" -o Dir::Etc::SourceParts=/dev/null
  -o "Dir::State=$work" -o Dir::State::status=/dev/null -o "Dir::Cache=$work"
  -o "APT::Sandbox::User=$(id -un)"
)
apt-get -qq "${options[@]}" --error-on=any update
gcc=$(apt-cache "${options[@]}" depends gcc | sed -n 's/.*Depends: gcc-\([0-9]*\)$/\1/p')
apt-get -qq "${options[@]}" download libabsl-dev libsodium-dev libutf8proc-dev linux-libc-dev \
  {libc6,libc6-dev,linux-libc-dev,"libgcc-$gcc-dev","libstdc++-$gcc-dev"}-"$arch"-cross
mkdir -p "$sysroot"
for package in *.deb; do dpkg-deb --extract "$package" "$sysroot"; done
