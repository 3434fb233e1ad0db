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
go -C interop vet -tags acceptance ./...
go -C interop build -o "$root/target/interop/" ./...
command -v cc >/dev/null || fail "cc is not on PATH" "install a C compiler, which go build -race needs"
CGO_ENABLED=1 go -C interop build -race -o "$root/target/interop/framework-race" ./framework
export PROVIDER_CHECK_ORACLE=$root/target/interop/oracle

go_tests=(--test differential --test descriptors)
cargo clippy --workspace --locked "${go_tests[@]}" -- -D warnings
cargo test --workspace --locked "${go_tests[@]}" "$@"

while read -r name version || [[ -n $name ]]; do
  [[ -z $name || $name == \#* ]] || install_package "$name" "$version"
done <ci/corpus.txt
bash interop/python/install.sh "$corpus/pyvider" ||
  fail "could not install pyvider" "install Python 3.11 or later with venv, and check that PyPI is reachable"

cargo test --workspace --locked --test interop "$@"

tofu=$corpus/opentofu-$(pinned opentofu)/bin/tofu
target/interop/agreement -tofu "$tofu" -provider-check target/debug/provider-check \
  -cases 100 -sample
