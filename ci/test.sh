#!/usr/bin/env bash
# Everything that a change has to pass. Needs Rust, Go, Python and micromamba, and installs the rest.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=ci/conda.sh
source "$root/ci/conda.sh"
cd "$root"

shellcheck_version=0.11.0
actionlint_version=1.7.12

run() {
  printf '\n==> [%ss] %s\n' "$SECONDS" "$*"
  "$@"
}

# need_component SUBCOMMAND COMPONENT
need_component() {
  if ! cargo "$1" --version >/dev/null 2>&1; then
    rustup component add "$2" ||
      fail "cargo $1 is missing, and rustup could not add it" "install $2 for your toolchain"
  fi
}

command -v cargo >/dev/null || fail "cargo is not on PATH" "install Rust with rustup"
need_component fmt rustfmt
need_component clippy clippy
install_package shellcheck "$shellcheck_version"
install_package actionlint "$actionlint_version"
PATH=$corpus/shellcheck-$shellcheck_version/bin:$corpus/actionlint-$actionlint_version/bin:$PATH

run shellcheck .ci/run ci/*.sh ci/action/*.sh interop/python/*.sh
run actionlint .github/workflows/*.yml
run cargo fmt --all --check

# These use the time in which a core would idle. Their steps below run them again, and report faults.
# Job control gives each a process group, by which it is ended when a step fails.
set -m
nice -n 5 bash ci/interop-setup.sh </dev/null >/dev/null 2>&1 &
interop_setup=$!
nice -n 15 bash ci/fuzz.sh 0 </dev/null >/dev/null 2>&1 &
fuzz_build=$!
set +m
trap 'jobs -pr | while read -r; do kill -- "-$REPLY" || true; done' EXIT

run cargo clippy --workspace --locked --all-targets -- -D warnings
# --all-targets leaves out a target with `test = false`, even one that is named beside it.
run cargo clippy --workspace --locked --test interop -- -D warnings
run cargo test --workspace --locked
wait "$interop_setup" || true
run bash ci/interop.sh
run bash ci/real-servers.sh --sample
run bash ci/packaging.sh
run bash ci/oldest-rust.sh
wait "$fuzz_build" || true
run bash ci/fuzz.sh
