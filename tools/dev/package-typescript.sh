# shellcheck shell=bash
# Write the npm package and the web page to dist/
source tools/env/typescript.sh
source tools/env/notice.sh
client/typescript/pack.sh dist
# The page is one file, so it holds the NOTICE as a comment.
printf '<!--\n%s\n-->\n' "$(<"$RANDEN_NOTICE_DIR/NOTICE")" >>"dist/randend-$(<VERSION)-replay.html"
