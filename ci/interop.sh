#!/usr/bin/env bash
# Tests against Go's libraries, released providers, OpenTofu and Terraform. Arguments go to `cargo test`.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=ci/conda.sh
source "$root/ci/conda.sh"
cd "$root"

bash ci/interop-setup.sh
export PROVIDER_CHECK_ORACLE=$root/target/interop/oracle

go_tests=(--test differential --test descriptors)
cargo clippy --workspace --locked "${go_tests[@]}" -- -D warnings
cargo test --workspace --locked "${go_tests[@]}" "$@"

cargo test --workspace --locked --test interop "$@"

tofu=$corpus/opentofu-$(pinned opentofu)/bin/tofu
target/interop/agreement -tofu "$tofu" -provider-check target/debug/provider-check \
  -cases 100 -sample
