#!/busybox sh
# shellcheck shell=dash
# The guest's first process: mounts what boot.sh shares, runs its command there, and powers off.
set -e

# mount_share TAG FOLDER
mount_share() {
	/busybox mount -t 9p -o ro,trans=virtio,cache=loose,msize=512000 "$1" "$2"
}

for module in /modules/*.ko; do
	/busybox insmod "$module"
done
/busybox ip link set lo up
/busybox mkdir /new /shared /changes

if [ "$GUEST_INIT" = systemd ]; then
	mount_share root /shared
	/busybox mount -t tmpfs tmpfs /changes
	/busybox mkdir /changes/upper /changes/work
	/busybox mount -t overlay -o lowerdir=/shared,upperdir=/changes/upper,workdir=/changes/work \
		overlay /new
else
	mount_share root /new
fi
[ ! -e /folder ] || mount_share project "/new$(/busybox cat /folder)"
/busybox mount -t proc proc /new/proc
/busybox mount -t sysfs sysfs /new/sys
/busybox mount -t devtmpfs devtmpfs /new/dev
/busybox mkdir /new/dev/pts
/busybox mount -t devpts devpts /new/dev/pts
/busybox ln -s /proc/self/fd /new/dev/fd

# /tmp stays as it is, since the project may lie there.
/busybox mount -t tmpfs tmpfs /new/var/tmp
/busybox mkdir /new/var/tmp/guest
/busybox cp /busybox /command /new/var/tmp/guest
/busybox cat >/new/var/tmp/guest/run <<'END'
export TMPDIR=/var/tmp PATH=/usr/sbin:/usr/bin:/sbin:/bin
/bin/bash /var/tmp/guest/command
echo "guest status: $?"
/var/tmp/guest/busybox poweroff -f
END

if [ "$GUEST_INIT" = systemd ]; then
	# Nothing that the host has set up or enabled is started, and nothing in /tmp is cleaned up.
	/busybox rm -rf /new/.dockerenv /new/etc/fstab /new/etc/systemd/system
	/busybox mkdir /new/etc/systemd/system
	for unit in systemd-tmpfiles-setup systemd-udevd systemd-udev-trigger systemd-binfmt \
		systemd-sysusers systemd-modules-load systemd-random-seed ldconfig; do
		/busybox ln -s /dev/null "/new/etc/systemd/system/$unit.service"
	done
	/busybox cat >/new/etc/systemd/system/guest.service <<'END'
[Service]
ExecStart=/bin/bash /var/tmp/guest/run
StandardOutput=file:/dev/console
END
	exec /busybox switch_root /new /lib/systemd/systemd --unit=guest.service --show-status=no
fi
/busybox mount -t cgroup2 cgroup2 /new/sys/fs/cgroup
echo +cpu +memory >/new/sys/fs/cgroup/cgroup.subtree_control
exec /busybox switch_root /new /bin/bash /var/tmp/guest/run
