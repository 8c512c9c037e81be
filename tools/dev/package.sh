# shellcheck shell=bash
# Write the tarballs, the wheels, the image, the npm package, the jar and the page to dist/; with --wheels DIR, only this CPU's wheels
if (($# != 0)) && [[ $# != 2 || $1 != --wheels ]]; then
  echo "usage: ./dev package [--wheels DIR]" >&2
  exit 2
fi
use_tools tools/env/package.yml
use_targets x86_64
if (($# != 0)); then
  exec python -m deploy.package.wheels "$2"
fi
use_targets aarch64
source tools/env/notice.sh
./dev package-typescript
./dev package-java
exec python -m deploy.package
