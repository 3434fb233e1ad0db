#!/usr/bin/env bash
# Prints a step output that changes whenever the tool's source does.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
sum=$(find Cargo.toml Cargo.lock harness proto scenarios -type f -exec cksum {} + | sort | cksum)
echo "fingerprint=${sum// /-}"
