# shellcheck shell=bash
# Run the example shop in three languages until it replays an incident; with --test, check it
shop=client/examples/shop
bazel build //server:randend //client/cli:randen
source tools/env/typescript.sh
source tools/env/java.sh
(cd $shop/storefront && npm install --loglevel=error >&2 && ../../../typescript/node_modules/.bin/tsc)
build_java
javac -Xlint:all -Werror -cp "$RANDEN_JAVA_CLASSPATH" -d $shop/target $shop/pricing/Pricing.java
go -C $shop/shipping build -o ../target/shipping
if [[ $* == --test ]]; then
  exec python -m pytest -q $shop/test_shop.py
fi
exec python $shop/run.py
