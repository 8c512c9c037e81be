# shellcheck shell=bash
# Run the recipes of docs/tables.md on Spark, Dask, Polars and DuckDB, and compare their tables

install_engines() {
  echo "dev: installing tools/env/tables.txt into $1"
  python -m venv --clear --system-site-packages --without-pip "$1" &&
    pip --python "$1/bin/python" install --quiet --no-compile --requirement tools/env/tables.txt
}
engines=$RANDEN_CACHE/tables-$(digest tools/env/locks/environment.txt tools/env/tables.txt)
PYSPARK_PYTHON=$(once "$engines" install_engines "$engines")/bin/python
export PYSPARK_PYTHON
bazel build //client/python-engine
# Workers are other processes, which must find the packages too.
export PYTHONPATH=$RANDEN_ROOT/client/python/src:$RANDEN_ROOT/bazel-bin/client/python-engine
exec "$PYSPARK_PYTHON" -m pytest --verbose tests/long/tables "$@"
