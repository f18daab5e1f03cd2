#!/bin/bash
# Usage: sources.sh PACKAGE...
#
# Prints "SOURCE (= VERSION)" for each Debian package that a product was built with: the one in
# $SYSROOT if a cross-build has it there, or else the one that is installed.
set -euo pipefail

for package; do
	control=${SYSROOT:-}/var/lib/debian-root/$package/control
	if [ -f "$control" ]; then
		# Source is left out, or has no version, where that is the same as the package's.
		awk -F '[ ()]+' '$1 == "Package:" { name = $2 } $1 == "Version:" { version = $2 }
			$1 == "Source:" { name = $2; own = $3 }
			END { print name " (= " (own ? own : version) ")" }' "$control"
	else
		dpkg-query -W -f="\${source:Package} (= \${source:Version})\n" "$package" | sort -u
	fi
done
