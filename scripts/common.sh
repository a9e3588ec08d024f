# Shared by the scripts beside it. Sourcing it moves to the root of the checkout.
set -euo pipefail
invoked_from=$PWD
cd "$(dirname "${BASH_SOURCE[0]}")/.."
root=$PWD

build_tools=(g++ cmake ninja-build)

# need PACKAGE...: installs the Debian packages that are missing. Elsewhere it only names them.
need() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian. If the next step fails, install your system's equivalent of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  quietly "${as_root[@]}" apt-get update
  quietly "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y --no-install-recommends "${missing[@]}"
}

# from_conda NAME ARGUMENT...: installs conda-forge packages in build/tools/NAME. Fails if it cannot.
from_conda() {
  local prefix=$root/build/tools/$1
  shift
  [[ -d $prefix/conda-meta ]] && return
  if ! command -v micromamba >/dev/null; then
    echo "micromamba is needed to install from conda-forge: $*" >&2
    return 1
  fi
  echo "Installing from conda-forge into $prefix: $*" >&2
  quietly micromamba create -y -p "$prefix" -c conda-forge "$@" || { rm -rf "$prefix"; return 1; }
}

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || { echo "$output" >&2; return 1; }
}

cores() { getconf _NPROCESSORS_ONLN; }

# packages_of DIRECTORY...: the Debian packages that their `packages` files list.
packages_of() {
  local directory
  for directory in "$@"; do
    [[ ! -f $directory/packages ]] || cat "$directory/packages"
  done | sort -u
}
