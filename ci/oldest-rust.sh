#!/usr/bin/env bash
# Checks that the tool compiles with the Rust version that Cargo.toml states.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=ci/conda.sh
source "$root/ci/conda.sh"
cd "$root"

version=$(sed -n 's/^rust-version = "\(.*\)"$/\1/p' Cargo.toml)
[[ $version == *.*.* ]] || version=$version.0
install_package rust "$version"
tools=$corpus/rust-$version/bin
RUSTC=$tools/rustc "$tools/cargo" check --workspace --locked --target-dir target/oldest-rust
