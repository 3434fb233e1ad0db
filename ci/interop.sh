#!/usr/bin/env bash
# Tests against released providers and OpenTofu. Arguments go to `cargo test`.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=ci/conda.sh
source "$root/ci/conda.sh"
cd "$root"

while read -r name version || [[ -n $name ]]; do
  [[ -z $name || $name == \#* ]] || install_package "$name" "$version"
done <ci/corpus.txt

cargo test --workspace --locked --test interop "$@"
