#!/usr/bin/env bash
# Prints the key of the cached tool. A binary from one image may lack its C library on another.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
sum=$(find Cargo.toml Cargo.lock harness proto scenarios -type f -exec cksum {} + | sort | cksum)
# shellcheck source=/dev/null
system=$(source /etc/os-release && echo "$ID-${VERSION_ID:-}") || system=$(uname -s)
echo "key=provider-check-${ImageOS:-own}-$system-$(uname -m)-${sum// /-}"
