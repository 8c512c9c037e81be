# shellcheck shell=bash
# Puts the pinned Node on the PATH, and builds the TypeScript client and the web page.
use_tools tools/env/node.yml
(
  cd client/typescript || exit
  # npm ci starts from nothing, so it runs only when the lock has changed.
  if ! cmp -s package-lock.json node_modules/.installed-lock; then
    npm ci --loglevel=error >&2
    cp package-lock.json node_modules/.installed-lock
  fi
  PATH=$PWD/node_modules/.bin:$PATH node build.js
)
