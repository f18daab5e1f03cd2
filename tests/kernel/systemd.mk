# `make test-systemd` installs docs/deploy/gctrace.service in a guest whose first process is systemd,
# once for each kernel of SYSTEMD_KERNELS.

SYSTEMD_KERNELS ?= 6.1 6.12
SYSTEMD_RUNS    := $(SYSTEMD_KERNELS:%=run-systemd-%)

.PHONY: test-systemd systemd-guests run-systemd $(SYSTEMD_RUNS)

systemd-guests: all $(ALL_WORKLOADS) $(SYSTEMD_KERNELS:%=$(GUESTS)/%/initramfs.cpio)
	@$(MAKE) $(SUBMAKE_FLAGS) static
	@rm -rf $(BUILD)/systemd
	@$(MAKE) $(SUBMAKE_FLAGS) deb DEB_DIR=$(BUILD)/systemd

run-systemd: $(SYSTEMD_RUNS)

$(SYSTEMD_RUNS): run-systemd-%:
	GUEST_INIT=systemd $(call guest-pytest,$*) tests/kernel/systemd $(PYTEST_ARGS)

test-systemd: need-root
	$(call install-debs,$(BUILD_DEBS) $(PYTEST_DEBS) $(RUNTIME_DEBS) $(GUEST_DEBS) systemd)
	@$(MAKE) $(SUBMAKE_FLAGS) systemd-guests
	@$(MAKE) $(SUBMAKE_FLAGS) --output-sync run-systemd
