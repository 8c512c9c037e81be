#!/usr/bin/env bash
# Writes the built package and the web page to a folder, with the release's version: pack.sh FOLDER.
set -euo pipefail
mkdir -p "$1"
out=$(realpath "$1")
cd "$(dirname "$0")"
version=$(<../../VERSION)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
cp page/replay.html "$out/randend-$version-replay.html"
cp -r dist package.json "${RANDEN_NOTICE_DIR:-../go/rng}/NOTICE" "$stage"
cd "$stage"
npm pkg set version="$version"
npm pkg delete devDependencies
npm pack --silent --pack-destination="$out"
