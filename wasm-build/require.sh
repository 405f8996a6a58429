#!/bin/sh
# require.sh WHAT APT_PACKAGES PROGRAM...
#   Succeeds if every program is there. Otherwise installs the packages, or says what to install.
set -eu

what=$1 packages=$2
shift 2

missing=no
for program; do
    command -v "$program" >/dev/null || missing=yes
done
[ $missing = yes ] || exit 0

apt_install() {
    echo "Installing $what with apt."
    # shellcheck disable=SC2086 # one word for each package
    "$@" apt-get update -qq && "$@" apt-get install -qq --yes --no-install-recommends $packages
}

if command -v apt-get >/dev/null; then
    if [ "$(id -u)" = 0 ]; then
        apt_install env DEBIAN_FRONTEND=noninteractive && exit 0
    elif sudo -n true 2>/dev/null; then
        apt_install sudo -n env DEBIAN_FRONTEND=noninteractive && exit 0
    fi
fi

echo "Please install $what. On Debian: sudo apt-get install $packages" >&2
exit 1
