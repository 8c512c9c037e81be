# shellcheck shell=bash
# Run tsc, ESLint and Prettier on the TypeScript client and the web page
source tools/env/typescript.sh
cd client/typescript || exit
PATH=$PWD/node_modules/.bin:$PATH
tsc --project page
eslint --max-warnings=0 .
eslint --max-warnings=0 --stdin --stdin-filename=bench.js <../../tests/tools/bench/typescript.mjs
prettier --log-level=warn --check --config .prettierrc . ../../tests/tools/bench/typescript.mjs
