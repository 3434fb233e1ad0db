#!/usr/bin/env bash
# Puts the tool in $RUNNER_TEMP/provider-check/bin: a release's binary if the action is used at a
# release's tag, and else a build of the action's own source.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
prefix=$RUNNER_TEMP/provider-check
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

download() {
  local name from=$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/$ACTION_REF
  name=provider-check-$ACTION_REF-$(uname -m)-unknown-linux-gnu
  curl -fsSL --retry 3 -O "$from/$name.tar.gz" -O "$from/SHA256SUMS" &&
    grep -F " ./$name.tar.gz" SHA256SUMS | sha256sum --check --quiet &&
    tar -xzf "$name.tar.gz" && "$name/provider-check" --version &&
    install -D "$name/provider-check" "$prefix/bin/provider-check"
}

if [[ ${ACTION_REF:-} == v[0-9]* ]] && download; then
  exit
fi

# The runner's own Rust, if it has one, is left as it is.
oldest=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$root/Cargo.toml")
own=$(cargo --version 2>/dev/null | cut -d ' ' -f 2) || true
if ! printf '%s\n' "$oldest" "${own:-0}" | sort --check=quiet --version-sort; then
  export RUSTUP_HOME=$work/rustup CARGO_HOME=$work/cargo
  curl -fsSL --retry 3 "${RUSTUP_INIT_URL:-https://sh.rustup.rs}" |
    sh -s -- -y --no-modify-path --profile minimal --default-toolchain "$oldest"
  PATH=$CARGO_HOME/bin:$PATH
fi
cargo install --locked --path "$root/harness/check" --root "$prefix"
