# shellcheck shell=bash
# Fuzz all that reads a client's or a user's bytes for SECONDS; without, make a short run from a fixed seed

targets=(request token record key_file callers gate http)
use_tools tools/env/sanitizers.yml
bazel build --config=asan "${targets[@]/#///tests/quick/fuzz:}"
programs=$(bazel info --config=asan bazel-bin)/tests/quick/fuzz

work=$(mktemp -d)
PYTHONPATH=client/python/src python -m tests.quick.fuzz.seeds "$work"
export RANDEN_FUZZ_KEYS=$work/keys
if (($# > 0)); then length=("-max_total_time=$1"); else length=(-seed=1 -runs=20000); fi

declare -A running
for target in "${targets[@]}"; do
  # Each input of the last two is a whole connection, so their short run has fewer.
  if [[ $target == gate && $# == 0 ]]; then length=(-seed=1 -runs=3000); fi
  "$programs/$target" "${length[@]}" -max_len=4096 -timeout=60 -artifact_prefix="$work/$target-" \
    "$work/$target" >"$work/$target.log" 2>&1 &
  running[$target]=$!
done
trap 'kill "${running[@]}"' INT TERM

failed=0
for target in "${targets[@]}"; do
  if wait "${running[$target]}"; then
    echo "$target: $(grep DONE "$work/$target.log" | cut -c2-)"
  else
    grep -v '^#[0-9]' "$work/$target.log"
    echo "To repeat it: RANDEN_FUZZ_KEYS=$work/keys $programs/$target INPUT"
    failed=1
  fi
done
((failed)) || rm -r "$work"
exit "$failed"
