#!/usr/bin/env bash
# Plays the simulator's findings against real servers: ci/real-servers.sh [--sample]
# The sample is one type of vault, with the debug build. All it writes stays in target/real-servers.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=ci/conda.sh
source "$root/ci/conda.sh"
cd "$root"

# replay SERVER PROVIDER_VERSION "PACKAGE=VERSION ..." [ARGUMENT ...]
replay() {
  local name=$1 path=/usr/bin:/bin package binary
  binary=$(provider_binary "$name" "$2")
  for package in $3; do
    install_package "${package%=*}" "${package#*=}"
    path=$corpus/${package/=/-}/bin:$path
  done
  rm -rf "target/real-servers/$name"
  mkdir -p "target/real-servers/$name"
  unshare --map-root-user --net env -i -C "target/real-servers/$name" PATH="$path" HOME="$root/target/real-servers" \
    "$root/target/interop/realservers" -provider-check "$ours" -provider "$binary" -server "$name" "${@:4}"
}

go -C interop build -o "$root/target/interop/" ./realservers
if [[ ${1:-} == --sample ]]; then
  # The build that ci/interop.sh has just made. `cargo build` would pick other features.
  cargo test --workspace --locked --test interop --no-run
  ours=$root/target/debug/provider-check
  replay vault 5.9.0 vault=2.0.1 -least 1 -- --type vault_ldap_auth_backend
else
  cargo build --release --locked
  ours=$root/target/release/provider-check
  replay vault 5.9.0 vault=2.0.1
  replay consul 2.23.0 consul=1.7.3
  replay kubernetes 3.1.0 "kubernetes-server=1.34.3 etcd=3.4.16"
fi
