#!/bin/bash
# Packs what `make deb` has installed in STAGE/debian/gctrace. A cross-build sets STRIP, and
# SYSROOT to where debian-root.sh has unpacked the libraries.
set -euo pipefail
umask 022

stage=$1 version=$3 maintainer=$4
export DEB_HOST_ARCH=$5
mkdir -p "$2"
out=$(realpath "$2")
here=$(dirname "$(realpath "$0")")
root=debian/gctrace
SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git -C "$here" log -1 --format=%ct 2>/dev/null || date +%s)}
export SOURCE_DATE_EPOCH

cd "$stage"
{ head -n 1 "$here/control"; echo "Maintainer: $maintainer"; tail -n +2 "$here/control"; } \
	> debian/control
cat > debian/changelog <<END
gctrace ($version) unstable; urgency=medium

  * Version $version.

 -- $maintainer  $(date --rfc-email --utc --date="@$SOURCE_DATE_EPOCH")
END
gzip -9n < debian/changelog > $root/usr/share/doc/gctrace/changelog.gz
gzip -9n $root/usr/share/man/man8/gctrace.8

mapfile -t binaries < <(find $root/usr/bin $root/usr/lib -type f ! -name '*.pc')
# The USDT notes are sections of their own, which this leaves in place.
"${STRIP:-strip}" --strip-unneeded --remove-section=.comment "${binaries[@]}"

mkdir $root/DEBIAN
echo "libgctranslate 1 gctrace (>= $version)" > $root/DEBIAN/shlibs
echo "activate-noawait ldconfig" > $root/DEBIAN/triggers
(cd $root && find usr -type f -print0 | sort -z | xargs -0 md5sum) > $root/DEBIAN/md5sums
# dpkg does not know a cross-build's libraries, so they are shown to it as a package being built.
libraries=()
if [ -n "${SYSROOT:-}" ]; then
	mkdir -p "$SYSROOT/DEBIAN"
	for kind in shlibs symbols; do
		cat "$SYSROOT"/var/lib/debian-root/*/$kind > "$SYSROOT/DEBIAN/$kind"
	done
	libraries=(-S"$SYSROOT")
fi
dpkg-shlibdeps --warnings=0 -xgctrace "${libraries[@]}" "${binaries[@]}"
sources=$("$here/sources.sh" libbpf-dev libcapstone-dev libjs-chart.js node-pako)
dpkg-gencontrol -P$root -Vstatic:Sources="${sources//$'\n'/, }"
dpkg-deb --root-owner-group --build $root "$out"
