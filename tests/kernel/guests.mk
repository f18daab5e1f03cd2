# The machines that tests boot under qemu. Each is a folder in build/guests, with one of Debian's
# kernels and an initramfs for it, which boot.sh starts. Nothing is installed in /boot.

GUESTS     := $(BUILD)/guests
GUEST_DEBS := cpio qemu-system-x86 xz-utils

# Debian's suite and architecture for each guest.
GUEST_5.10  := bullseye amd64
GUEST_6.1   := bookworm amd64
GUEST_6.12  := trixie amd64
GUEST_arm64 := bookworm arm64

# In the order in which they must be loaded. A kernel may have some built in, or not have them.
GUEST_MODULES := virtio_ring virtio virtio_pci_modern_dev virtio_pci_legacy_dev virtio_pci netfs \
	fscache 9pnet 9pnet_virtio 9p overlay brd

# $(call guest-kernel,ARCH) is apt's pattern for the package of a suite's current kernel.
guest-kernel = '?and(?name(^linux-image-[0-9]),?reverse-depends(?exact-name(linux-image-$(1))))'

.PRECIOUS: $(GUESTS)/%/vmlinuz

$(GUESTS)/%/vmlinuz:
	rm -rf $(@D) && mkdir -p $(@D)/initramfs/modules
	user/packaging/debian-root.sh --alone $(GUEST_$*) $(@D)/packages busybox-static \
		$(call guest-kernel,$(lastword $(GUEST_$*)))
	n=10; for module in $(GUEST_MODULES); do n=$$((n + 1)); \
		for file in $$(find $(@D)/packages -name $$module.ko -o -name $$module.ko.xz); do \
			xzcat --force $$file > $(@D)/initramfs/modules/$$n.ko || exit; done; done
	mv $(@D)/packages/bin/busybox $(@D)/initramfs
	echo $(lastword $(GUEST_$*)) > $(@D)/architecture
	cp $(@D)/packages/boot/vmlinuz-* $@
	rm -r $(@D)/packages

$(GUESTS)/%/initramfs.cpio: $(GUESTS)/%/vmlinuz tests/kernel/init.sh
	install tests/kernel/init.sh $(@D)/initramfs/init
	cd $(@D)/initramfs && find . | cpio --quiet -o -H newc > ../initramfs.cpio

# $(call in-guest,NAME) goes before a command, and $(call guest-pytest,NAME) before test files.
in-guest = tests/kernel/boot.sh $(GUESTS)/$(1) env $(HARNESS_ENV) CI=$(CI) GCTRACE_JDKS= \
	GCTRACE_GUEST=$(1)
guest-pytest = $(call in-guest,$(1)) PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 $(PYTHON) -m pytest \
	-p no:cacheprovider --color=no
