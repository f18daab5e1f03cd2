#!/bin/bash
# boot.sh GUEST COMMAND...
# Runs the command in an emulated machine that sees this one's files, read-only, and has no network.
# KERNEL_ARGS is added to its kernel's command line.
set -euo pipefail

guest=$(realpath "$1")
shift
arguments="console=ttyS0 quiet panic=-1 mitigations=off ${KERNEL_ARGS:-}"
printf '%q ' cd "$PWD" >"$guest/command"
printf '\n' >>"$guest/command"
printf '%q ' "$@" >>"$guest/command"

# With a thread for each CPU, qemu 7.2 can hang when the guest kernel patches its own code, as it
# does to turn a tracepoint on.
timeout 900 qemu-system-x86_64 -accel tcg,thread=single -smp 2 -m 2G -nic none -no-reboot \
	-display none -monitor none -serial stdio \
	-kernel "$guest/vmlinuz" -initrd "$guest/initramfs.cpio" \
	-virtfs local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap \
	-append "$arguments GUEST_COMMAND=\"$guest/command\"" \
	</dev/null | tee "$guest/console"
grep -q '^guest status: 0' "$guest/console"
