# shellcheck shell=bash
# Run mypy, tsc, ESLint and Prettier on the example shop
source tools/env/typescript.sh
mypy --no-error-summary client/examples/shop/run.py
tools=$RANDEN_ROOT/client/typescript
PATH=$tools/node_modules/.bin:$PATH
cd client/examples/shop/storefront || exit
npm install --silent
tsc --noEmit
eslint --max-warnings=0 --config "$tools/eslint.config.js" --parser-options "project:$PWD/tsconfig.json" ./*.ts
prettier --log-level=warn --check --config "$tools/.prettierrc" ./*.ts
