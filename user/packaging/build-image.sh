#!/bin/bash
# Usage: build-image.sh STATIC_FILE NOTICES VERSION ARCH ARCHIVE
#
# Packs the static file as an OCI image. It needs no root, container engine or network.
set -euo pipefail
umask 022

version=$3 arch=$4 archive=$5
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
image=$work/layout:localhost/gctrace:$version
epoch=${SOURCE_DATE_EPOCH:-$(git -C "$(dirname "$0")" log -1 --format=%ct 2>/dev/null || date +%s)}
created=$(date --utc --date="@$epoch" +%FT%TZ)

install -D "$1" "$work/root/usr/bin/gctrace"
install -D -m 644 "$2" "$work/root/usr/share/doc/gctrace/copyright"
pack() {
	tar --create --sort=name --owner=0 --group=0 --numeric-owner --mtime="@$epoch" "$@"
}
pack -f "$work/layer.tar" -C "$work/root" usr

umoci init --layout "$work/layout"
umoci new --image "$image"
umoci raw add-layer --image "$image" --history.created "$created" "$work/layer.tar"
umoci config --image "$image" --no-history --created "$created" --os linux --architecture "$arch" \
	--config.entrypoint /usr/bin/gctrace --config.env PATH=/usr/bin --config.env LANG=C.UTF-8 \
	--config.label org.opencontainers.image.title=gctrace \
	--config.label "org.opencontainers.image.version=$version"
umoci gc --layout "$work/layout"
chmod -R a+rX "$work/layout"
pack -f "$archive" -C "$work/layout" oci-layout index.json blobs
