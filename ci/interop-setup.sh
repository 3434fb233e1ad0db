#!/usr/bin/env bash
# Lints and builds the Go programs of the interop tier, and installs what else it runs.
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
for name in sdkv2 framework; do
  go -C interop build -cover -o "$root/target/interop/$name-cover" "./$name"
done
command -v cc >/dev/null || fail "cc is not on PATH" "install a C compiler, which go build -race needs"
CGO_ENABLED=1 go -C interop build -race -o "$root/target/interop/framework-race" ./framework

while read -r name version || [[ -n $name ]]; do
  [[ -z $name || $name == \#* ]] || install_package "$name" "$version"
done <ci/corpus.txt
bash interop/python/install.sh "$corpus/pyvider" ||
  fail "could not install pyvider" "install Python 3.11 or later with venv, and check that PyPI is reachable"
