#!/usr/bin/env bash
# Measures how much of released providers' code is reached: ci/lines.sh operations|feedback|cost
# Reports stay in target/lines.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=ci/conda.sh
source "$root/ci/conda.sh"
cd "$root"

tool=${PROVIDER_CHECK:-$root/target/release/provider-check}
[[ -n ${PROVIDER_CHECK:-} ]] || cargo build --release --locked

# check FOLDER BINARY FLAGS... runs in target/lines/FOLDER.
check() {
  local folder=$root/target/lines/$1
  shift
  rm -rf "$folder"
  mkdir -p "$folder"
  (cd "$folder" && unshare --map-root-user --net env -i HOME="$folder" PATH=/usr/bin:/bin \
    "$tool" "$@" --report json=report.json >output.txt 2>&1) ||
    (($? == 1)) || fail "the run did not finish" "see $folder/output.txt"
}

# A line belongs to the last function that starts above it, and that to the operation in its name.
operations() {
  printf '%-18s %7s %7s %7s %7s %7s\n' provider create read update delete all
  for release in "keycloak 5.7.0" "gitlab 16.4.1" "vault 5.9.0"; do
    check "${release/ /-}" "$(provider_binary "${release% *}" "${release#* }")" --report lcov=lines.info
    awk -F '[:,]' -v release="$release" '
      BEGIN { split("Create Read Update Delete", names, " ") }
      /^SF:/ { delete starts; current = "" }
      /^FN:/ && $3 !~ /\.(func|deferwrap|gowrap)[0-9]/ { starts[$2] = $3; sub(/.*\./, "", starts[$2]) }
      /^DA:/ {
        if ($2 in starts) current = starts[$2]
        for (i = 1; i <= 4; i++) if (current ~ names[i] "$" || (i == 1 && current ~ /Write$/)) {
          total[i]++; reached[i] += $3; total[5]++; reached[5] += $3
        }
      }
      END {
        printf "%-18s", release
        for (i = 1; i <= 5; i++) printf " %6d%%", 100 * reached[i] / total[i]
        print ""
      }' "target/lines/${release/ /-}/lines.info"
  done
}

# The two runs of a pair share the machine, with one job each.
feedback() {
  printf '%-18s %4s %9s %9s\n' provider seed with without
  for release in "consul 2.23.0" "digitalocean 1.20.0" "gitlab 16.4.1"; do
    local binary
    binary=$(provider_binary "${release% *}" "${release#* }")
    for seed in ${SEEDS:-1 2 3}; do
      local flags=("$binary" --cases 0 --jobs 1 --time 2m --seed "$seed" --report lcov=lines.info)
      check with "${flags[@]}" &
      check without "${flags[@]}" --no-feedback
      wait $!
      printf '%-18s %4s %9s %9s\n' "$release" "$seed" \
        "$(grep -c '^DA:.*,1$' target/lines/with/lines.info)" \
        "$(grep -c '^DA:.*,1$' target/lines/without/lines.info)"
    done
  done
}

# The two runs of a pair share the machine here too. They play the same cases.
cost() {
  printf '%-18s %12s %12s\n' provider "CPU with" "CPU without"
  for release in "random 3.9.0" "keycloak 5.7.0" "gitlab 16.4.1"; do
    local binary
    binary=$(provider_binary "${release% *}" "${release#* }")
    check with "$binary" --jobs 1 &
    check without "$binary" --jobs 1 --no-lines
    wait $!
    printf '%-18s %11.1fs %11.1fs\n' "$release" "$(cpu_seconds with)" "$(cpu_seconds without)"
  done
}

cpu_seconds() {
  awk -F '[:,]' '/"(own|provider)_cpu_seconds"/ { sum += $2 } END { print sum }' "target/lines/$1/report.json"
}

case ${1:-} in
operations | feedback | cost) "$1" ;;
*) fail "there is no benchmark \`${1:-}\`" "give \`operations\`, \`feedback\` or \`cost\`" ;;
esac
