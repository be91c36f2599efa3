# shellcheck shell=bash
# Sourced by the scripts in tools/. Everything here writes to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

# install_packages LIST...: installs whichever Debian packages of tools/packages/LIST.txt are missing.
install_packages() {
  local list package missing=() sudo=()
  if ! command -v dpkg-query >/dev/null; then
    echo "tailwatch: this is not Debian or Ubuntu; install the equivalents of tools/packages/ yourself" >&2
    return
  fi
  local installed
  installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p')
  for list in "$@"; do
    while read -r package _; do
      [[ -z $package || $package == \#* ]] || grep -qxF -- "$package" <<<"$installed" || missing+=("$package")
    done <"$root/tools/packages/$list.txt"
  done
  ((${#missing[@]})) || return 0
  echo "tailwatch: installing ${missing[*]}" >&2
  ((EUID == 0)) || sudo=(sudo)
  "${sudo[@]}" "$root/tools/scripts/install_packages.sh" "${missing[@]}" >&2 </dev/null
}

# fetch_sources: unpacks the C sources of nanopb and KissFFT, which a cross build needs, into build/. Debian has them
# only as source packages. TAILWATCH_NANOPB_DIR and TAILWATCH_KISSFFT_DIR name copies to use instead.
fetch_sources() {
  export TAILWATCH_KISSFFT_DIR=${TAILWATCH_KISSFFT_DIR:-$root/build/kissfft}
  [[ -f $TAILWATCH_KISSFFT_DIR/kiss_fft.c ]] || "$root/tools/scripts/fetch_kissfft.sh" "$TAILWATCH_KISSFFT_DIR" >&2 </dev/null
  export TAILWATCH_NANOPB_DIR=${TAILWATCH_NANOPB_DIR:-$root/build/nanopb}
  [[ -f $TAILWATCH_NANOPB_DIR/pb_decode.c ]] || "$root/tools/scripts/fetch_nanopb.sh" "$TAILWATCH_NANOPB_DIR" >&2 </dev/null
}

# build PRESET [TARGET...]: configures and builds in build/, or for the sanitize preset in build-sanitize/.
build() {
  local preset=$1 folder=$root/build
  shift
  [[ $preset != sanitize ]] || folder+=-sanitize
  if [[ $preset != default || ! -f $folder/build.ninja ]]; then
    cmake -S "$root" --preset "$preset" --log-level=WARNING >&2 </dev/null
  fi
  cmake --build "$folder" --parallel "$(nproc)" ${1:+--target "$@"} >&2 </dev/null
}
