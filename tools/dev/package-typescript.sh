# shellcheck shell=bash
# Write the npm package and the web page to dist/
source tools/env/typescript.sh
client/typescript/pack.sh dist
