#!/bin/bash
# Usage: boot.sh GUEST COMMAND...
#
# Runs the command, in the current folder, on an emulated machine with no network but loopback.
# GUEST is a folder that guests.mk has made. The guest cannot change this machine's files, and has
# its temporary ones in /var/tmp. These variables change it:
#
#   GUEST_ROOT=FOLDER   its root, in place of this machine's. The current folder is shared as well
#   GUEST_INIT=systemd  systemd is the first process, on a root that can be written to
#   KERNEL_ARGS=...     more for the kernel's command line
#   QEMU_ARGS=...       more for qemu's
set -euo pipefail

guest=$(realpath "$1")
shift
root=$(realpath "${GUEST_ROOT:-/}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

case $(<"$guest/architecture") in
amd64) qemu=(qemu-system-x86_64) console=ttyS0 ;;
arm64) qemu=(qemu-system-aarch64 -machine virt -cpu neoverse-n1) console=ttyAMA0 ;;
esac
read -ra more <<<"${QEMU_ARGS:-}"

# share TAG FOLDER
share() {
	qemu+=(-virtfs "local,mount_tag=$1,path=$2,security_model=none,readonly=on,multidevs=remap")
}
share root "$root"
if [ "$root" != / ]; then
	mkdir -p "$root"/{dev,proc,sys,var/tmp} "$root$PWD"
	share project "$PWD"
	echo "$PWD" >"$work/folder"
fi

# The kernel unpacks a second archive over the first.
printf '%q ' cd "$PWD" >"$work/command"
printf '\n' >>"$work/command"
printf '%q ' "$@" >>"$work/command"
(cd "$work" && printf '%s\n' ./* | cpio --quiet -o -H newc >.files)
cat "$guest/initramfs.cpio" "$work/.files" >"$work/initramfs"

# With a thread for each CPU, qemu 7.2 can hang when the guest kernel patches its own code, as it
# does to turn a tracepoint on.
arguments="console=$console quiet panic=-1 mitigations=off GUEST_INIT=${GUEST_INIT:-}"
timeout --foreground 1500 "${qemu[@]}" -accel tcg,thread=single -smp 2 -m 2G -nic none -no-reboot \
	-display none -monitor none -serial stdio -kernel "$guest/vmlinuz" -initrd "$work/initramfs" \
	-append "$arguments ${KERNEL_ARGS:-}" "${more[@]}" </dev/null | tee "$work/console"
grep -q '^guest status: 0' "$work/console"
