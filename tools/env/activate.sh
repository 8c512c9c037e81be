# shellcheck shell=bash
# Installs conda-forge environments on first use and puts the main one on the PATH. They live
# outside the checkout, so that Bazel never walks them and several checkouts share them.

export RANDEN_CACHE=${RANDEN_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/randend}

# Prints the prefix of the environment that the given file pins, installing it if need be.
env_prefix() {
  local file=$1 prefix installer=$RANDEN_CACHE/installer
  prefix=$RANDEN_CACHE/env-$(grep -v '^ *#' "$file" | sha256sum | cut -c1-12)
  mkdir -p "$RANDEN_CACHE"
  if [[ ! -f $prefix/.complete ]]; then
    (
      flock 9
      [[ -f $prefix/.complete ]] && exit
      echo "dev: installing $file into $prefix" >&2
      python3 -m venv --clear "$installer" &&
        "$installer/bin/pip" install --quiet --disable-pip-version-check \
          py-rattler==0.30.0 pyyaml==6.0.3 &&
        "$installer/bin/python" "$RANDEN_ROOT/tools/env/install.py" "$file" "$prefix" &&
        touch "$prefix/.complete"
    ) 9>"$RANDEN_CACHE/install.lock" >&2 || return
  fi
  echo "$prefix"
}

# Adds the programs of a further environment, behind those of the main one.
use_tools() {
  local prefix
  prefix=$(env_prefix "$1")
  PATH=$RANDEN_ENV/bin:$prefix/bin:$PATH
}

RANDEN_ENV=$(env_prefix environment.yml)
export RANDEN_ENV
export CONDA_PREFIX=$RANDEN_ENV
export PATH=$RANDEN_ENV/bin:$PATH
export JAVA_HOME=$RANDEN_ENV/lib/jvm
export CC=clang CXX=clang++
export PKG_CONFIG_PATH=$RANDEN_ENV/lib/pkgconfig
export GOTOOLCHAIN=local
export PYTHONDONTWRITEBYTECODE=1
unset GOROOT PYTHONHOME
