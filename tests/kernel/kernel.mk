# Other machines than this one: an older kernel, and another CPU.

# `make test-kernel` boots Debian 12's Linux 6.1, the oldest that gctrace supports, under qemu and
# runs tests/kernel there. It boots a second time, locked down, for tests/kernel/lockdown.py.

KERNEL_DEBS  := qemu-system-x86 busybox-static cpio
GUEST        := $(BUILD)/guest
# In the order in which they must be loaded.
GUEST_MODULES := virtio_ring virtio virtio_pci_modern_dev virtio_pci_legacy_dev virtio_pci netfs \
	fscache 9pnet 9pnet_virtio 9p brd
GUEST_PYTEST = tests/kernel/boot.sh $(GUEST) env $(HARNESS_ENV) CI=$(CI) GCTRACE_JDKS= \
	PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 $(PYTHON) -m pytest -p no:cacheprovider --color=no

.PHONY: test-kernel

# The package is only unpacked: nothing is installed in /boot.
$(GUEST)/vmlinuz:
	rm -rf $(@D) && mkdir -p $(@D)/initramfs/modules
	cd $(@D) && apt-get download -qq -o APT::Sandbox::User=root \
		$$(apt-cache depends linux-image-amd64 | awk '/Depends: linux-image-6\.1\./ { print $$2 }')
	dpkg-deb --fsys-tarfile $(@D)/*.deb | tar -x -C $(@D) --wildcards './boot/vmlinuz-*' \
		$(GUEST_MODULES:%='*/%.ko')
	n=10; for module in $(GUEST_MODULES); do n=$$((n + 1)); \
		find $(@D)/lib -name $$module.ko -exec mv {} $(@D)/initramfs/modules/$$n.ko \; ; done
	rm -r $(@D)/*.deb $(@D)/lib
	mv $(@D)/boot/vmlinuz-* $@

$(GUEST)/initramfs.cpio: $(GUEST)/vmlinuz tests/kernel/init.sh
	install /bin/busybox $(@D)/initramfs/busybox
	install tests/kernel/init.sh $(@D)/initramfs/init
	cd $(@D)/initramfs && find . | cpio --quiet -o -H newc > ../initramfs.cpio

test-kernel: need-root
	$(call install-debs,$(BUILD_DEBS) $(PYTEST_DEBS) $(KERNEL_DEBS))
	@$(MAKE) $(SUBMAKE_FLAGS) all $(WORKLOADS)/compiled $(GUEST)/initramfs.cpio
	$(GUEST_PYTEST) tests/kernel $(PYTEST_ARGS)
	KERNEL_ARGS=lockdown=confidentiality $(GUEST_PYTEST) tests/kernel/lockdown.py

# `make cross-arm64` compiles and links everything for arm64, in build/arm64. It runs none of it.

CROSS_DEBS := gcc-aarch64-linux-gnu libc6-dev-arm64-cross
ARM64      := $(abspath $(BUILD)/arm64)
ARM64_LIBS := libbpf-dev libelf-dev libelf1 zlib1g-dev zlib1g libjson-c-dev libjson-c5 \
	libglib2.0-dev libglib2.0-0 libevent-dev libevent-core-2.1-7 libevent-extra-2.1-7 \
	libncurses-dev libncursesw6 libtinfo6
# Package lists of its own, so that the machine needs no second architecture.
ARM64_APT  := apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 \
	-o APT::Sandbox::User=root -o Dir::State::Lists=$(ARM64)/lists -o Dir::Cache=$(ARM64)/cache \
	-o Dir::State::Status=/dev/null

.PHONY: cross-arm64

$(ARM64)/root/unpacked:
	mkdir -p $(ARM64)/lists/partial $(ARM64)/cache $(@D)
	cd $(ARM64)/cache && $(ARM64_APT) update && $(ARM64_APT) download $(ARM64_LIBS)
	for deb in $(ARM64)/cache/*.deb; do dpkg-deb -x $$deb $(@D); done
	cp -a --remove-destination $(@D)/lib/aarch64-linux-gnu/. $(@D)/usr/lib/aarch64-linux-gnu
	ln -sf libz.so.1 $(@D)/usr/lib/aarch64-linux-gnu/libz.so
	ln -sf libtinfo.so.6 $(@D)/usr/lib/aarch64-linux-gnu/libtinfo.so
	touch $@

# Debian's headers of these libraries are the same on both, so only the linker looks elsewhere.
cross-arm64:
	$(call install-debs,$(BUILD_DEBS) $(CROSS_DEBS))
	@$(MAKE) $(SUBMAKE_FLAGS) $(ARM64)/root/unpacked
	@$(MAKE) $(SUBMAKE_FLAGS) all BUILD=$(BUILD)/arm64 CC=aarch64-linux-gnu-gcc \
		CFLAGS='-O2 -idirafter /usr/include/$(MACHINE)' \
		LDFLAGS='-L$(ARM64)/root/usr/lib/aarch64-linux-gnu -Wl,--allow-shlib-undefined'
