# shellcheck shell=bash
# Installs conda-forge environments on first use and puts the two main ones on the PATH. They live
# outside the checkout, so that Bazel never walks them and several checkouts share them.

export RANDEN_CACHE=${RANDEN_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/randend}

# once FOLDER COMMAND... runs the command that makes the folder, unless it is complete, and prints it.
once() {
  mkdir -p "$(dirname "$1")"
  if [[ ! -f $1/.complete ]]; then
    (flock 9 && { [[ -f $1/.complete ]] || { "${@:2}" && touch "$1/.complete"; }; }) \
      9>"$1.lock" >&2 || return
  fi
  # Clang resolves links in the paths of its headers, and Bazel must know them by the same name.
  realpath "$1"
}

digest() { cat "$@" | sha256sum | cut -c1-12; }

make_installer() {
  python3 -m venv --clear "$1" &&
    "$1/bin/pip" install --quiet --disable-pip-version-check --require-hashes --requirement "$2"
}

# Prints the virtual environment that holds the installer.
installer() {
  local requirements=$RANDEN_ROOT/tools/env/installer.txt folder
  folder=$RANDEN_CACHE/installer-$(digest "$requirements" <(python3 --version))
  once "$folder" make_installer "$folder" "$requirements"
}

install_lock() {
  local python
  echo "dev: installing ${1#"$RANDEN_ROOT"/} into $2"
  python=$(installer)/bin/python && "$python" "$RANDEN_ROOT/tools/env/install.py" "$@"
}

# Prints the prefix of the environment that the given file asks for, installing its lock if need be.
env_prefix() {
  local lock prefix
  lock=$RANDEN_ROOT/tools/env/locks/$(basename "$1" .yml).txt
  prefix=$RANDEN_CACHE/env-$(digest "$lock") || return
  once "$prefix" install_lock "$lock" "$prefix"
}

# Lets Bazel build with --config=CPU, for each CPU given.
use_targets() {
  local cpu prefix
  for cpu; do
    prefix=$(env_prefix "tools/env/$cpu.yml")
    export "RANDEN_ENV_${cpu^^}=$prefix"
  done
}

# Adds the programs of a further environment, behind those of the main ones.
use_tools() {
  local prefix
  prefix=$(env_prefix "$1")
  PATH=$main_path:$prefix/bin:$PATH
}

RANDEN_ENV=$(env_prefix environment.yml)
RANDEN_ENV_CXX=$(env_prefix tools/env/cxx.yml)
export RANDEN_ENV RANDEN_ENV_CXX
export CONDA_PREFIX=$RANDEN_ENV
# Both have a protoc, and C++ code compiles only against the library of the one that wrote it.
main_path=$RANDEN_ROOT/tools/env/bin:$RANDEN_ENV_CXX/bin:$RANDEN_ENV/bin
export PATH=$main_path:$PATH
export CC=clang CXX=clang++
export PKG_CONFIG_PATH=$RANDEN_ENV_CXX/lib/pkgconfig
export GOTOOLCHAIN=local
export PYTHONDONTWRITEBYTECODE=1
unset GOROOT PYTHONHOME
