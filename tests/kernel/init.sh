#!/busybox sh
# shellcheck shell=dash
# The guest's first process: mounts the host's files, runs $GUEST_COMMAND there, and powers off.

for module in /modules/*.ko; do
	/busybox insmod "$module"
done
/busybox mkdir /host
/busybox mount -t 9p -o ro,trans=virtio,cache=loose,msize=512000 host /host
/busybox mount -t proc proc /host/proc
/busybox mount -t sysfs sysfs /host/sys
/busybox mount -t devtmpfs devtmpfs /host/dev
/busybox mount -t cgroup2 cgroup2 /host/sys/fs/cgroup
echo +cpu +memory >/host/sys/fs/cgroup/cgroup.subtree_control

# /tmp stays as it is, since the project may lie there.
/busybox mount -t tmpfs tmpfs /host/var/tmp
export TMPDIR=/var/tmp PATH=/usr/sbin:/usr/bin:/sbin:/bin
/busybox chroot /host /bin/bash "$GUEST_COMMAND"
echo "guest status: $?"
/busybox poweroff -f
