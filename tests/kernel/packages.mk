# `make test-packages` tests the static file, the image, and what ARCH=arm64 builds: the end-to-end
# tests that are marked `packaged`.

PACKAGE_TEST_DEBS := $(IMAGE_DEBS) $(call cross-debs,arm64) dpkg-dev mount qemu-user runc strace

.PHONY: test-packages packages run-packages

packages: all image $(WORKLOADS)/compiled
	@$(MAKE) $(SUBMAKE_FLAGS) ARCH=arm64 BUILD=$(BUILD)/arm64 image deb

run-packages:
	$(PYTEST) tests/e2e -m packaged -n $(TEST_WORKERS) $(PYTEST_ARGS)

test-packages: need-root
	$(call install-debs,$(BUILD_DEBS) $(PYTEST_DEBS) $(PACKAGE_TEST_DEBS))
	@$(MAKE) $(SUBMAKE_FLAGS) packages
	@$(MAKE) $(SUBMAKE_FLAGS) run-packages
