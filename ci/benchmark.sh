#!/usr/bin/env bash
# Times the tool beside other ways to test a provider: ci/benchmark.sh [--aws]
# The runs on aws take about two hours. Reports and reproducers stay in target/benchmark.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=ci/conda.sh
source "$root/ci/conda.sh"
cd "$root"

built=$root/target/interop
install_package opentofu "$(pinned opentofu)"
cargo build --release --locked
go -C interop build -o "$built/" ./benchmark ./framework
go -C interop test -tags acceptance -c -o "$built/acceptance" ./framework
flags=(-provider-check "$root/target/release/provider-check" -framework "$built/framework"
  -tofu "$corpus/opentofu-$(pinned opentofu)/bin/tofu" -acceptance "$built/acceptance"
  -random "$(provider_binary random 3.9.0)")
[[ ${1:-} != --aws ]] || flags+=(-large "$(provider_binary aws 6.46.0)")

rm -rf target/benchmark
mkdir target/benchmark
cd target/benchmark
unshare --map-root-user --net env -i HOME="$PWD" PATH=/usr/bin:/bin "$built/benchmark" "${flags[@]}"
