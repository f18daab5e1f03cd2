#!/bin/bash
# Usage: in-debian13.sh ROOT COMMAND...
#
# Runs a command in a Debian 13 root, with this source tree, read-only, as its current directory.
# It makes the root first if there is none: the essential packages, apt and make.
set -euo pipefail

root=$(realpath -m "$1") tree=$(realpath "$(dirname "$0")/../..")
shift

if [ ! -d "$root" ]; then
	# shellcheck disable=SC2016 # The variable is apt's.
	mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
	rm -rf --one-file-system "$root.new"
	mkdir -p "$root.new/src"
	# The root reaches the mirror as this machine does.
	apt-config dump Acquire | grep -Ei 'proxy|check-|retries' > "$root.apt" || true
	unshare --mount mmdebstrap --quiet --variant=apt --include=make --skip=check/empty \
		--aptopt="$root.apt" --aptopt='Acquire::Languages "none"' --dpkgopt=force-unsafe-io \
		--dpkgopt='path-exclude=/usr/share/locale/*' --dpkgopt='path-exclude=*/jmods/*' \
		trixie "$root.new" "deb ${mirror:?apt knows no Debian mirror; run apt-get update} trixie main"
	mv "$root.new" "$root"
fi

# shellcheck disable=SC2016 # The inner shell expands them.
exec unshare --mount sh -ec '
	for folder in /dev /proc /sys; do mount --rbind $folder "$0$folder"; done
	mount --bind --read-only "$1" "$0/src"
	shift
	exec chroot "$0" env -i -C /src PATH=/usr/sbin:/usr/bin "$@"' "$root" "$tree" "$@"
