#!/bin/bash
# Usage: debian-root.sh [--alone] SUITE ARCH DIRECTORY PACKAGE...
#
# Unpacks packages of any Debian suite and architecture into DIRECTORY, with all that they depend
# on, or without it after --alone. A PACKAGE may be one of apt's patterns. No package's scripts are
# run, so it needs neither root nor an emulator, and the machine's own apt state is left as it is.
set -euo pipefail

fetch=(install --download-only --yes --no-install-recommends)
if [ "${1:-}" = --alone ]; then
	fetch=(download)
	shift
fi
if [ $# -lt 4 ]; then
	echo "usage: $0 [--alone] SUITE ARCH DIRECTORY PACKAGE..." >&2
	exit 2
fi
suite=$1 arch=$2 root=$(realpath -m "$3")
shift 3

# shellcheck disable=SC2016 # The variable is apt's.
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
: "${mirror:?apt knows no Debian mirror; run apt-get update}"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/lists/partial" "$work/archives/partial"
cd "$work/archives"
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" \
	>"$work/sources.list"

own_apt() {
	apt-get -qq -o APT::Sandbox::User="$(id -un)" -o APT::Update::Error-Mode=any \
		-o Acquire::Retries=3 -o APT::Architecture="$arch" -o APT::Architectures="$arch" \
		-o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts=/dev/null \
		-o Dir::State="$work" -o Dir::State::Status=/dev/null -o Dir::Cache="$work" "$@"
}
own_apt update
own_apt "${fetch[@]}" "$@"

# Packages keep files in /lib or in /usr/lib, and an installed system has them in one place.
for folder in bin sbin lib; do
	mkdir -p "$root/usr/$folder"
	[ -e "$root/$folder" ] || ln -s "usr/$folder" "$root/$folder"
done
mkdir -p "$root/var/lib/debian-root"
for deb in ./*.deb; do
	# The dependencies of a cross-built package are worked out from these control files.
	dpkg-deb --control "$deb" "$root/var/lib/debian-root/$(dpkg-deb --field "$deb" Package)"
	dpkg-deb --fsys-tarfile "$deb" | tar -x -C "$root" --keep-directory-symlink --no-same-owner \
		--exclude=./usr/share/man --exclude=./usr/share/locale --exclude=jmods
done
