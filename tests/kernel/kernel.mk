# `make test-kernel` boots Debian 12's Linux 6.1, the oldest that gctrace supports, under qemu and
# runs tests/kernel there.

KERNEL_DEBS  := qemu-system-x86 busybox-static cpio
GUEST        := $(BUILD)/guest
# In the order in which they must be loaded.
GUEST_MODULES := virtio_ring virtio virtio_pci_modern_dev virtio_pci_legacy_dev virtio_pci netfs \
	fscache 9pnet 9pnet_virtio 9p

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
	$(call install-debs,$(DEBS) $(TEST_DEBS) $(KERNEL_DEBS))
	@$(MAKE) $(SUBMAKE_FLAGS) test-products $(GUEST)/initramfs.cpio
	tests/kernel/boot.sh $(GUEST) env $(HARNESS_ENV) CI=$(CI) GCTRACE_JDKS= PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 \
		$(PYTHON) -m pytest -p no:cacheprovider --color=no tests/kernel $(PYTEST_ARGS)
