# The unit tests, the end-to-end tests, the demo and the benchmarks. All but the first need root.
# Each goal that a person would start installs the packages that it needs, and no others.
#
#   make test-e2e PYTEST_ARGS='-k container'    some of the tests, with nothing installed
#   make bench ONLY=pauses                      one benchmark

PYTHON ?= /usr/bin/python3
JAVA   ?= java
# Tests spend much of their time waiting for the kernel to remove probes.
TEST_WORKERS ?= 5

PYTEST_DEBS  := $(JDK_DEBS) binutils jattach python3-pyte python3-pytest python3-pytest-xdist \
	util-linux
UNIT_DEBS    := binutils libcmocka-dev lld
# What the end-to-end tests trace, and the tools that they set a scene or check a result with.
RUNTIME_DEBS := g++ golang-go guile-3.0 gunicorn libh2-java liblucene8-java libpython3.11 \
	mono-runtime musl python3 ruby tomcat10-common tomcat10-examples \
	$(if $(shell command -v node),,nodejs) $(if $(shell command -v npm),,npm)
TOOL_DEBS    := bash-completion bpftrace dpkg-dev e2fsprogs iproute2 lintian logrotate man-db \
	mount strace systemd
BROWSER_DEBS := chromium chromium-driver python3-selenium
BENCH_DEBS   := $(JDK_DEBS) $(RUNTIME_DEBS) $(BROWSER_DEBS) binutils bpftrace e2fsprogs libbpf-tools \
	mount time

HARNESS_ENV = GCTRACE_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests:tests/e2e PYTHONDONTWRITEBYTECODE=1
PYTEST      = $(HARNESS_ENV) $(PYTHON) -m pytest

.PHONY: need-root test test-rest test-full test-unit run-unit test-products test-e2e test-browser \
	test-sanitizers soak demo bench

need-root:
	@[ "$$(id -u)" = 0 ] || { echo "BPF needs root; run: sudo make $(MAKECMDGOALS)" >&2; exit 1; }

E2E_DEBS = $(BUILD_DEBS) $(UNIT_DEBS) $(PYTEST_DEBS) $(RUNTIME_DEBS) $(TOOL_DEBS)

# $(call run-e2e,MARKERS) runs those tests: first side by side, then the ones that must run alone.
define run-e2e
$(PYTEST) tests/e2e -m '$(1) and not undisturbed' -n $(TEST_WORKERS)
$(PYTEST) tests/e2e -m '$(1) and undisturbed'
endef

# The unit tests, and one case of each end-to-end test.
test: need-root
	$(call install-debs,$(E2E_DEBS))
	@$(MAKE) $(SUBMAKE_FLAGS) test-products run-unit
	$(call run-e2e,quick)

# Their other cases: more JDKs, collectors and inputs.
test-rest: need-root
	$(call install-debs,$(E2E_DEBS))
	@$(MAKE) $(SUBMAKE_FLAGS) test-products
	$(call run-e2e,not (quick or browser or packaged))

test-full:
	@GCTRACE_MATRIX=full $(MAKE) $(SUBMAKE_FLAGS) test
	@GCTRACE_MATRIX=full $(MAKE) $(SUBMAKE_FLAGS) test-rest

# ---- Builds with sanitizers: the same sources, in build/asan and build/tsan ----

ASAN_FLAGS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
SANITIZERS ?= asan tsan
# GLib's own allocator, before 2.76, would hide its blocks from them.
SANITIZER_ENV := G_SLICE=always-malloc G_DEBUG=fatal-criticals TSAN_OPTIONS=atexit_sleep_ms=0

# $(call sanitized,FOLDER,FLAGS) gives the arguments for a make of that build.
sanitized = $(SUBMAKE_FLAGS) BUILD=$(BUILD)/$(1) BPF_BUILD=$(BPF_BUILD) CFLAGS='$(CFLAGS) $(2)' \
	LDFLAGS='$(LDFLAGS) $(2)'

TSAN_SHIM  := tests/sanitizers/glib_for_tsan.c
TSAN_WRAPS  = $(addprefix -Xlinker --wrap=,$(shell grep -oP '^WRAP.\K\w+' $(TSAN_SHIM)))

ifneq ($(findstring -fsanitize=thread,$(CFLAGS)),)
$(BUILD)/gctrace: $(TSAN_SHIM:%.c=$(BUILD)/%.o)
$(BUILD)/gctrace: USER_LIBS += $(TSAN_SHIM:%.c=$(BUILD)/%.o) $(TSAN_WRAPS)
endif

# Beside the unit tests: those of `gctrace serve`, which has the most threads, and of the queues.
SANITIZED_TESTS := tests/e2e/test_serve*.py tests/e2e/test_stalled_output.py

test-sanitizers: need-root
	$(call install-debs,$(E2E_DEBS))
	@$(MAKE) $(SUBMAKE_FLAGS) test-products
	@$(MAKE) $(call sanitized,asan,$(ASAN_FLAGS)) $(BUILD)/asan/gctrace run-unit
	@$(MAKE) $(call sanitized,tsan,-fsanitize=thread) $(BUILD)/tsan/gctrace
	for sanitizer in $(SANITIZERS); do \
		export GCTRACE_COMMAND=$(BUILD)/$$sanitizer/gctrace $(SANITIZER_ENV); \
		$(PYTEST) $(SANITIZED_TESTS) $(PYTEST_ARGS) -m 'not undisturbed' -n $(TEST_WORKERS) && \
		$(PYTEST) $(SANITIZED_TESTS) $(PYTEST_ARGS) -m undisturbed || exit 1; done

# ---- Unit tests: each tests/unit/test_*.c is a program, and the other files there are helpers ----

UNIT          := $(BUILD)/tests/unit
UNIT_FIXTURES := $(UNIT)/fixtures
UNIT_SOURCES  := $(sort $(wildcard tests/unit/*.c))
UNIT_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(filter tests/unit/test_%,$(UNIT_SOURCES)))
UNIT_HELPERS  := $(patsubst %.c,$(BUILD)/%.o,$(filter-out tests/unit/test_%,$(UNIT_SOURCES)))
UNIT_CPPFLAGS  = -DFIXTURES='"$(abspath $(UNIT_FIXTURES))"'

$(BUILD)/tests/%.o: tests/%.c
	@mkdir -p $(@D)
	$(CC) $(USER_CFLAGS) $(UNIT_CPPFLAGS) -MMD -MP -c $< -o $@

# From an archive, a test links only the modules that it uses.
$(UNIT)/modules.a: $(filter-out %/main.o,$(USER_OBJECTS)) $(TRANSLATE_OBJECTS) $(UNIT_HELPERS)
	rm -f $@
	$(AR) qcs $@ $^

$(UNIT_PROGRAMS): %: %.o $(UNIT)/modules.a
	$(CC) $(LDFLAGS) $^ -lcmocka $(USER_LIBS) -o $@

# One small library in the forms that linkers and packagers produce.
UNIT_SAMPLES := $(addprefix $(UNIT_FIXTURES)/,bfd.so lld.so other.so no-id.so)
$(UNIT_FIXTURES)/bfd.so:   SAMPLE_FLAGS := -fuse-ld=bfd -Wl,--build-id=0x0123456789abcdef
$(UNIT_FIXTURES)/lld.so:   SAMPLE_FLAGS := -fuse-ld=lld -Wl,--build-id
$(UNIT_FIXTURES)/other.so: SAMPLE_FLAGS := -Wl,--build-id=0xfedcba9876543210
$(UNIT_FIXTURES)/no-id.so: SAMPLE_FLAGS := -Wl,--build-id=none

$(UNIT_SAMPLES): tests/unit/fixtures/sample.c
	@mkdir -p $(@D)
	$(CC) -O1 -shared -fPIC $(SAMPLE_FLAGS) $< -o $@

$(UNIT_FIXTURES)/%.debug: $(UNIT_FIXTURES)/%.so
	objcopy --only-keep-debug $< $@

$(UNIT_FIXTURES)/%.stripped: $(UNIT_FIXTURES)/%.so $(UNIT_FIXTURES)/%.debug
	objcopy --strip-all --add-gnu-debuglink=$(word 2,$^) $< $@

$(UNIT_FIXTURES)/actor: tests/unit/fixtures/actor.c
	@mkdir -p $(@D)
	$(CC) -O1 -D_GNU_SOURCE -no-pie -pthread $< -o $@

run-unit: $(UNIT_PROGRAMS) $(UNIT_SAMPLES) \
		$(addprefix $(UNIT_FIXTURES)/,actor bfd.debug other.debug no-id.debug bfd.stripped \
			no-id.stripped)
	@failed=; for test in $(UNIT_PROGRAMS); do echo "$$test"; \
		$(SANITIZER_ENV) timeout 120 $$test || \
		failed="$$failed $$test"; done; \
	if [ -n "$$failed" ]; then echo "failed:$$failed" >&2; exit 1; fi

# Once as the product is built, and once under ASan and UBSan.
test-unit: run-unit
	@$(MAKE) $(call sanitized,asan,$(ASAN_FLAGS)) run-unit

-include $(wildcard $(BUILD)/tests/*/*.d)

# ---- End-to-end tests ----

PROMTOOL := $(BUILD)/prometheus/usr/bin/promtool

# Prometheus is only unpacked, since installing it would start a server on every interface.
$(PROMTOOL):
	mkdir -p $(BUILD)/prometheus
	cd $(BUILD)/prometheus && apt-get download -qq -o APT::Sandbox::User=root prometheus && \
		dpkg-deb -x prometheus_*.deb . && rm prometheus_*.deb

test-products: all $(ALL_WORKLOADS) $(PROMTOOL)

test-e2e: need-root test-products
	$(PYTEST) tests/e2e $(PYTEST_ARGS)

# The report's page, in Chromium.
test-browser: need-root
	$(call install-debs,$(BUILD_DEBS) $(PYTEST_DEBS) $(BROWSER_DEBS))
	@$(MAKE) $(SUBMAKE_FLAGS) all $(WORKLOADS)/compiled
	$(PYTEST) tests/e2e/test_report_page*.py -m browser -n 2 --dist loadfile $(PYTEST_ARGS)

# Traces a JVM for ten minutes, or for SOAK_SECONDS, and checks that nothing grows.
soak: need-root
	$(call install-debs,$(BUILD_DEBS) $(PYTEST_DEBS))
	@$(MAKE) $(SUBMAKE_FLAGS) all $(WORKLOADS)/compiled
	$(PYTEST) --capture=no tests/e2e/soak.py

# ---- The demo and the benchmarks ----

demo: need-root
	$(call install-debs,$(BUILD_DEBS) $(JDK_DEBS))
	@$(MAKE) $(SUBMAKE_FLAGS) all $(WORKLOADS)/compiled
	$(JAVA) -Xmx256m -cp $(WORKLOADS) Service 6 | \
		{ read -r _ pid && $(BUILD)/gctrace -p "$$pid" -d 5; }

BENCH_PROGRAMS := $(addprefix $(BUILD)/tests/bench/,bystander hold)

$(BENCH_PROGRAMS): %: %.o
	$(CC) $(LDFLAGS) $< -lbpf -o $@

bench: need-root
	$(call install-debs,$(BUILD_DEBS) $(BENCH_DEBS))
	@$(MAKE) $(SUBMAKE_FLAGS) all $(ALL_WORKLOADS) $(BENCH_PROGRAMS)
	$(HARNESS_ENV) $(PYTHON) -m bench $(ONLY)
