# Other machines than this one. Each fragment in this folder is included.
#
# `make test-kernel` runs tests/kernel/test_*.py on each kernel of KERNELS, under qemu. It boots
# once more, locked down, for lockdown.py. `make test-platforms` does that and all of the others.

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

.PHONY: test-platforms cross-arm64

PLATFORM_DEBS := $(BUILD_DEBS) $(PYTEST_DEBS) $(RUNTIME_DEBS) $(GUEST_DEBS) $(PACKAGE_TEST_DEBS) \
	$(KUBERNETES_DEBS) mmdebstrap qemu-system-arm systemd

# The second step uses what the first has built. A guest takes one CPU, so the third runs several
# at once, the longest first.
test-platforms: need-root
	$(call install-debs,$(PLATFORM_DEBS))
	@$(MAKE) $(SUBMAKE_FLAGS) debian13 packages kernel-guests
	@$(MAKE) $(SUBMAKE_FLAGS) arm64-guest systemd-guests
	@$(MAKE) $(SUBMAKE_FLAGS) --keep-going --output-sync run-arm64 $(KERNEL_RUNS) $(SYSTEMD_RUNS) \
		run-debian13-5.10 run-packages run-debian13 run-kubernetes

cross-arm64:
	$(call install-debs,$(BUILD_DEBS) $(call cross-debs,arm64))
	@$(MAKE) $(SUBMAKE_FLAGS) ARCH=arm64 BUILD=$(BUILD)/arm64 all static
