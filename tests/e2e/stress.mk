# `make soak` traces a JVM for ten minutes, or for SOAK_SECONDS, and checks that nothing grows.

.PHONY: soak
soak: need-root
	$(call install-debs,$(DEBS) $(JDK_DEBS) python3-pytest)
	@$(MAKE) $(SUBMAKE_FLAGS) all $(WORKLOADS)/compiled
	$(HARNESS_ENV) $(PYTHON) -m pytest --capture=no tests/e2e/soak.py

TEST_PRODUCTS += $(BUILD)/workloads/probe_flood $(BUILD)/workloads/probe_driver

$(BUILD)/workloads/probe_driver: tests/workloads/probe_library.c
$(BUILD)/workloads/probe_flood $(BUILD)/workloads/probe_driver: $(BUILD)/workloads/%: \
		tests/workloads/%.c $(wildcard include/gctrace/probe*.h)
	@mkdir -p $(@D)
	$(CC) -O2 -Iinclude -pthread $(filter %.c,$^) -o $@
