#!/usr/bin/env bash
# Everything that a change has to pass. Needs Rust, Go, Python and micromamba, and installs the rest.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=ci/conda.sh
source "$root/ci/conda.sh"
cd "$root"

shellcheck_version=0.11.0

run() {
  printf '\n==> %s\n' "$*"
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

run "$corpus/shellcheck-$shellcheck_version/bin/shellcheck" .ci/run ci/*.sh interop/python/*.sh
run cargo fmt --all --check
run cargo clippy --workspace --locked --all-targets -- -D warnings
# --all-targets leaves out a target with `test = false`, even one that is named beside it.
run cargo clippy --workspace --locked --test interop -- -D warnings
run cargo test --workspace --locked
run bash ci/interop.sh
run bash ci/fuzz.sh
