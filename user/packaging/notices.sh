#!/bin/bash
# Prints the licence of all that is in the static file, with the Debian source that each part is from.
set -euo pipefail
here=$(dirname "$(realpath "$0")")

section() {
	printf '\n======== %s ========\n\n' "$1"
	cat "$2"
}

echo "gctrace's static file holds the following. \`apt-get source NAME=VERSION\` fetches a part's source."
section gctrace "$here/../../LICENSE"
for package in libc6-dev libglib2.0-dev libpcre2-dev libelf-dev libbpf-dev libcapstone-dev \
	libjson-c-dev libevent-dev libncurses-dev zlib1g-dev libjs-chart.js node-pako "$@"; do
	copyright=/usr/share/doc/$package/copyright
	[ ! -f "${SYSROOT:-}$copyright" ] || copyright=${SYSROOT:-}$copyright
	section "$("$here/sources.sh" "$package")" "$copyright"
done
for licence in LGPL-2.1 LGPL-3 GPL-2 GPL-3; do
	section $licence /usr/share/common-licenses/$licence
done
