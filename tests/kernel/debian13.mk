# `make test-debian13` runs `make deps` and builds with WERROR=1 in a Debian 13 root, and then tests
# both builds of the command from there, on this machine's kernel and JVMs, and on Linux 5.10.

DEBIAN13    := $(BUILD)/debian13
IN_DEBIAN13 := tests/kernel/in-debian13.sh $(DEBIAN13)

.PHONY: test-debian13 debian13 run-debian13 run-debian13-5.10

debian13:
	$(IN_DEBIAN13) make deps > $(DEBIAN13).log 2>&1 || { cat $(DEBIAN13).log; exit 1; }
	$(IN_DEBIAN13) make -j$$(nproc) WERROR=1 BUILD=/build CFLAGS=-O2 all static notices

run-debian13:
	GCTRACE_STATIC=$(DEBIAN13)/build/gctrace-static $(PYTEST) -c tests/e2e/pytest.ini \
		tests/kernel/debian13.py tests/e2e/test_static.py -n $(TEST_WORKERS) $(PYTEST_ARGS)

# A newer clang makes other BPF code, which the oldest verifier must take as well.
# The harness looks for a process named gctrace.
run-debian13-5.10: HARNESS_ENV += GCTRACE_COMMAND=$(DEBIAN13)/build/tested/gctrace
run-debian13-5.10:
	install -D $(DEBIAN13)/build/gctrace-static $(DEBIAN13)/build/tested/gctrace
	$(call guest-pytest,5.10) tests/kernel/test_on_each_kernel.py -k every_program_loads

test-debian13: need-root
	$(call install-debs,$(BUILD_DEBS) $(PYTEST_DEBS) $(GUEST_DEBS) mmdebstrap mount strace)
	@$(MAKE) $(SUBMAKE_FLAGS) all $(WORKLOADS)/compiled debian13 $(GUESTS)/5.10/initramfs.cpio
	@$(MAKE) $(SUBMAKE_FLAGS) --output-sync run-debian13 run-debian13-5.10
