#!/bin/bash
# usage: scripts/setup.sh GROUP...
# Installs the packages of packages.txt that the groups need and this machine lacks.
set -euo pipefail

list="$(dirname "$0")/packages.txt"

packages_of() {
    awk -v group="$1" -v release="$(debian_release)" '
        /^#/ || (release && / debian=/ && $0 !~ " debian=" release " ") { next }
        { for (i = 2; i <= NF; i++) if ($i == group) { print $1; found = 1 } }
        END { exit !found }' "$list" || {
        echo "setup: $list has no group '$1'" >&2
        return 2
    }
}

# Prints 12 or 13, and nothing on any other system.
debian_release() {
    ! grep -qsx 'ID=debian' /etc/os-release || sed -nE 's/^VERSION_ID="(12|13)"$/\1/p' /etc/os-release
}

is_known_debian() {
    [[ -n $(debian_release) ]]
}

# Another distribution has other names for its packages, so there a package counts when what it provides works.
is_present() {
    local package=$1 proof
    if is_known_debian; then
        [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]]
        return
    fi
    proof=$(awk -v package="$package" '$1 == package { print $NF }' "$list")
    case $proof in
    @*.h | @*.proto) find /usr/include /usr/local/include "$(clang -print-resource-dir 2>/dev/null)/include" \
        -path "*/${proof#@}" -print -quit 2>/dev/null | grep -q . ;;
    @*.a) find "$(clang -print-resource-dir 2>/dev/null)/lib" -name "${proof#@}" 2>/dev/null | grep -q . ;;
    @*.py) python3 -c "import ${proof:1:-3}" 2>/dev/null ;;
    @*) command -v "${proof#@}" >/dev/null ;;
    *) command -v "$package" >/dev/null ;;
    esac
}

wanted=$(for group in "$@"; do packages_of "$group" || exit; done | sort -u)
missing=()
for package in $wanted; do
    is_present "$package" || missing+=("$package")
done
((${#missing[@]})) || exit 0

if ! is_known_debian; then
    echo "setup: install what your distribution has for these Debian packages: ${missing[*]}" >&2
    echo "setup: if they are installed in another place, add SETUP=no to the make command" >&2
    exit 2
fi

echo "Installing missing packages: ${missing[*]}"
as_root=(env DEBIAN_FRONTEND=noninteractive)
if ((EUID != 0)); then
    command -v sudo >/dev/null || {
        echo "setup: there is no sudo; as root, run: apt-get update && apt-get install ${missing[*]}" >&2
        exit 2
    }
    as_root=(sudo "${as_root[@]}")
fi
# Lists that are absent or stale both make the installation fail.
"${as_root[@]}" apt-get update -q
"${as_root[@]}" apt-get install -q -y --no-install-recommends "${missing[@]}"
