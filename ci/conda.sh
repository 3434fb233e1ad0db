# shellcheck shell=bash
# Installs pinned conda-forge packages, one prefix each. To be sourced.

corpus=${PROVIDER_CHECK_CORPUS:-${XDG_CACHE_HOME:-$HOME/.cache}/provider-check-corpus}
# Tests run in their crate's folder, where a relative path would mean something else.
[[ $corpus == /* ]] || corpus=$PWD/$corpus
export PROVIDER_CHECK_CORPUS=$corpus

fail() {
  printf 'error: %s\n  help: %s\n' "$1" "$2" >&2
  exit 1
}

# A package's record is written last, so an install that was cut short has none.
is_installed() {
  local records=("$corpus/$1-$2/conda-meta/$1-$2"-*.json)
  [[ -f ${records[0]} ]]
}

# install_package NAME VERSION puts it in $corpus/NAME-VERSION.
install_package() {
  local name=$1 version=$2
  local prefix=$corpus/$name-$version
  if is_installed "$name" "$version"; then
    return
  fi
  command -v micromamba >/dev/null ||
    fail "micromamba is needed to install $name $version, and is not on PATH" \
      "install micromamba, or set PROVIDER_CHECK_CORPUS to a folder that holds $name-$version"
  echo "installing $name $version"
  mkdir -p "$corpus"
  if ! micromamba create -y -q -p "$prefix" -c conda-forge "$name=$version" </dev/null ||
    ! is_installed "$name" "$version"; then
    fail "could not install $name $version from conda-forge" \
      "check that conda-forge is reachable and has it for this platform, delete $prefix, and run again"
  fi
}

# pinned NAME prints the version that ci/corpus.txt gives a package.
pinned() {
  sed -n "s/^$1 //p" "$(dirname "${BASH_SOURCE[0]}")/corpus.txt"
}

# provider_binary NAME VERSION installs a released provider, and prints the path of its binary.
provider_binary() {
  install_package "terraform-provider-$1" "$2" >&2
  find "$corpus/terraform-provider-$1-$2" -type f -name "terraform-provider-$1*" -size +1M -print -quit
}
