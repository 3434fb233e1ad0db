#!/usr/bin/env bash
# Lints, builds and runs the fuzz targets: ci/fuzz.sh [SECONDS [TARGET...]]
# With 0 seconds it stops after the build.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=ci/conda.sh
source "$root/ci/conda.sh"
cd "$root"

cargo_fuzz_version=0.13.2
seconds=${1:-3}
targets=("${@:2}")

tools=$corpus/cargo-fuzz-$cargo_fuzz_version
if [[ ! -x $tools/bin/cargo-fuzz ]]; then
  cargo install cargo-fuzz --version "$cargo_fuzz_version" --locked --root "$tools" \
    --debug --config profile.dev.debug=false
fi
PATH=$tools/bin:$PATH
command -v go >/dev/null || fail "go is not on PATH" "install Go 1.25 or later"
command -v c++ >/dev/null || fail "libFuzzer needs a C++ compiler" "install g++ or clang"

cargo fmt --manifest-path fuzz/Cargo.toml --all --check
# Clippy lints as it compiles. `cargo clippy` would go through all dependencies a second time.
export RUSTC_WORKSPACE_WRAPPER=clippy-driver CLIPPY_ARGS=-Dwarnings
cargo build --manifest-path fuzz/Cargo.toml --package provider-check-fuzz-codecs
fuzz/target/debug/seeds
cargo fuzz build --sanitizer none
((seconds)) || exit 0

((${#targets[@]})) || read -r -a targets <<<"$(cargo fuzz list | tr '\n' ' ')"
for target in "${targets[@]}"; do
  log=fuzz/target/$target.log
  if ! cargo fuzz run --sanitizer none "$target" -- -dict="fuzz/dictionaries/$target.dict" \
    -max_total_time="$seconds" -timeout=60 -seed=1 >"$log" 2>&1; then
    tail -n 80 "$log" >&2
    fail "the fuzz target $target failed" "see $log, and docs/fuzzing.md for replaying the input"
  fi
  echo "$target: $(grep -a '^Done' "$log")"
done
