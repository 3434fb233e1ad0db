#!/usr/bin/env bash
# Tests against Go's libraries, released providers and OpenTofu. Arguments go to `cargo test`.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=ci/conda.sh
source "$root/ci/conda.sh"
cd "$root"

command -v go >/dev/null || fail "go is not on PATH" "install Go 1.25 or later"
unformatted=$("$(go env GOROOT)/bin/gofmt" -l interop)
[[ -z $unformatted ]] || fail "not formatted: $unformatted" "run gofmt -w interop"
go -C interop vet ./...
go -C interop build -o "$root/target/interop/" ./...
export PROVIDER_CHECK_ORACLE=$root/target/interop/oracle

go_tests=(--test differential --test descriptors)
cargo clippy --workspace --locked "${go_tests[@]}" -- -D warnings
cargo test --workspace --locked "${go_tests[@]}" "$@"

while read -r name version || [[ -n $name ]]; do
  [[ -z $name || $name == \#* ]] || install_package "$name" "$version"
done <ci/corpus.txt

cargo test --workspace --locked --test interop "$@"
