# Other machines than this one. Each fragment in this folder is included.
#
# `make test-kernel` runs tests/kernel/test_*.py on each kernel of KERNELS, under qemu. It boots once
# more, locked down, for lockdown.py.

include tests/kernel/guests.mk
include $(filter-out %/kernel.mk %/guests.mk,$(wildcard tests/kernel/*.mk))

KERNELS     ?= 5.10 6.1 6.12
KERNEL_RUNS := $(KERNELS:%=run-kernel-%) run-lockdown

.PHONY: test-kernel kernel-guests $(KERNEL_RUNS)

kernel-guests: all $(ALL_WORKLOADS) $(KERNELS:%=$(GUESTS)/%/initramfs.cpio) \
	$(GUESTS)/6.1/initramfs.cpio

$(KERNELS:%=run-kernel-%): run-kernel-%:
	$(call guest-pytest,$*) tests/kernel/test_*.py $(PYTEST_ARGS)

run-lockdown:
	KERNEL_ARGS=lockdown=confidentiality $(call guest-pytest,6.1) tests/kernel/lockdown.py

test-kernel: need-root
	$(call install-debs,$(BUILD_DEBS) $(PYTEST_DEBS) $(RUNTIME_DEBS) $(GUEST_DEBS))
	@$(MAKE) $(SUBMAKE_FLAGS) kernel-guests
	@$(MAKE) $(SUBMAKE_FLAGS) --output-sync $(KERNEL_RUNS)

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
