#!/usr/bin/env bash
# Installs the tool from its packaged crates and from git, and runs it outside the checkout.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=ci/conda.sh
source "$root/ci/conda.sh"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$root"

# What the checkout's configuration sets, so that its compiled dependencies are used again.
export AWS_LC_SYS_NO_JITTER_ENTROPY=1 CARGO_PROFILE_DEV_DEBUG=false CARGO_INCREMENTAL=0
install=(cargo install --debug --quiet --target-dir "$root/target")

rm -f target/package/*.crate
cargo package --workspace --locked --no-verify --allow-dirty --exclude-lockfile --quiet
patches=()
for crate in target/package/*.crate; do
  tar -xzf "$crate" -C "$work"
  folder=$work/$(basename "$crate" .crate)
  name=$(basename "${folder%-*}")
  [[ -f $folder/LICENSE-MIT && -f $folder/LICENSE-APACHE ]] ||
    fail "$crate lacks the licences" "link them into its folder"
  if [[ $name == provider-check ]]; then
    main=$folder
  else
    # They stand in for a registry that has them.
    patches+=(--config "patch.crates-io.$name.path='$folder'")
  fi
done
cp Cargo.lock "$main"
(cd "$main" && cargo metadata --format-version 1 "${patches[@]}" >/dev/null)
(cd "$work" && "${install[@]}" --locked --path "$main" --root from-crates "${patches[@]}")
(cd "$work" && from-crates/bin/provider-check demo | tail -n 2)

# A repository of the files as they are now, committed or not.
mkdir "$work/repository"
git ls-files -z --cached --others --exclude-standard | tar -c --null -T - | tar -x -C "$work/repository"
cd "$work"
git -C repository init --quiet
git -C repository add .
git -C repository -c user.name=ci -c user.email=ci@example.test commit --quiet --message source
CARGO_NET_GIT_FETCH_WITH_CLI=true "${install[@]}" --locked --git "file://$work/repository" \
  --root provider-check provider-check

# The action's main step, with that binary as its tool and as a provider.
ln -s provider-check/bin/provider-check terraform-provider-specimen
RUNNER_TEMP=$work GITHUB_PATH=path GITHUB_OUTPUT=output GITHUB_STEP_SUMMARY=summary \
  PROVIDER=./terraform-provider-specimen SHARD=1/1 ARGS='--type shout --cases 1' \
  bash "$root/ci/action/check.sh"
grep -q PASSED summary || fail "the action wrote no job summary" "see ci/action/check.sh"

# The action's install step takes a release's binary, and gets Rust for itself where there is none.
name=provider-check-v1-$(uname -m)-unknown-linux-gnu
mkdir -p "$name" releases/download/v1 bare
printf '#!/bin/sh\necho released\n' >"$name/provider-check"
chmod +x "$name/provider-check"
tar -czf "releases/download/v1/$name.tar.gz" "$name"
(cd releases/download/v1 && sha256sum ./*.tar.gz >SHA256SUMS)
cat >rustup.sh <<'SCRIPT'
mkdir -p "$CARGO_HOME/bin"
printf '#!/bin/sh\necho "$@" >"$RUNNER_TEMP/built"\n' >"$CARGO_HOME/bin/cargo"
chmod +x "$CARGO_HOME/bin/cargo"
SCRIPT
for ref in v1 main; do
  RUNNER_TEMP=$work/bare GITHUB_SERVER_URL=file://$work ACTION_REPOSITORY=. ACTION_REF=$ref \
    RUSTUP_INIT_URL=file://$work/rustup.sh PATH=/usr/bin:/bin bash "$root/ci/action/install.sh"
done
[[ $(bare/provider-check/bin/provider-check) == released ]] ||
  fail "the action did not install the release" "see ci/action/install.sh"
PATH=/usr/bin:/bin command -v cargo >/dev/null || grep -q '^install --locked' bare/built ||
  fail "the action did not build the tool" "see ci/action/install.sh"
