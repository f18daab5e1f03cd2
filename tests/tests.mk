# The demo, the end-to-end tests and the benchmarks. All of them need root.
#
#   make test-e2e PYTEST_ARGS='-k container'    some of the tests, with nothing installed
#   make bench ONLY=pauses                      one benchmark

PYTHON ?= /usr/bin/python3
JAVA   ?= java
JAVAC  ?= javac
# Tests spend much of their time waiting for the kernel to remove probes.
TEST_WORKERS ?= 3

JDK_DEBS    = $(if $(shell command -v $(JAVAC)),,default-jdk-headless)
TEST_DEBS  += $(JDK_DEBS) binutils e2fsprogs mount python3-pytest python3-pytest-xdist \
	util-linux
BENCH_DEBS += $(JDK_DEBS) binutils bpftrace libbpf-tools python3

WORKLOADS     := $(BUILD)/workloads
TEST_PRODUCTS += $(WORKLOADS)/compiled

# A goal that installs packages goes on in a second make, which sees the tools that it brought.
SUBMAKE_FLAGS = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
HARNESS_ENV   = GCTRACE_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests:tests/e2e \
	PYTHONDONTWRITEBYTECODE=1

.PHONY: demo test test-full test-e2e test-products bench need-root

need-root:
	@[ "$$(id -u)" = 0 ] || { echo "BPF needs root; run: sudo make $(MAKECMDGOALS)" >&2; exit 1; }

# Compiled for Java 8, so that every JDK runs the same classes. Its own javac has no --release.
$(WORKLOADS)/compiled: $(wildcard tests/workloads/*.java)
	@mkdir -p $(@D)
	$(JAVAC) $(if $(findstring javac 1.8,$(shell $(JAVAC) -version 2>&1)),,--release 8) \
		-encoding UTF-8 -Xlint:all,-options -d $(@D) $^
	@touch $@

demo: need-root
	$(call install-debs,$(DEBS) $(JDK_DEBS))
	@$(MAKE) $(SUBMAKE_FLAGS) all $(WORKLOADS)/compiled
	$(JAVA) -Xmx256m -cp $(WORKLOADS) Service 6 | \
		{ read -r _ pid && $(BUILD)/gctrace -p "$$pid" -d 5; }

test-products:
	@$(MAKE) $(SUBMAKE_FLAGS) all $(TEST_PRODUCTS)

test: need-root
	$(call install-debs,$(DEBS) $(TEST_DEBS))
	@$(MAKE) $(SUBMAKE_FLAGS) test-products
	@$(MAKE) $(SUBMAKE_FLAGS) test-unit
	@$(MAKE) $(SUBMAKE_FLAGS) test-e2e PYTEST_ARGS='-m "not undisturbed" -n $(TEST_WORKERS)'
	@$(MAKE) $(SUBMAKE_FLAGS) test-e2e PYTEST_ARGS='-m undisturbed'

test-full:
	@GCTRACE_MATRIX=full $(MAKE) $(SUBMAKE_FLAGS) test

test-e2e: need-root test-products
	$(HARNESS_ENV) $(PYTHON) -m pytest tests/e2e $(PYTEST_ARGS)

bench: need-root
	$(call install-debs,$(DEBS) $(BENCH_DEBS))
	@$(MAKE) $(SUBMAKE_FLAGS) test-products
	$(HARNESS_ENV) $(PYTHON) -m bench $(ONLY)
