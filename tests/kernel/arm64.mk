# `make test-arm64` cross-builds gctrace, and runs tests/kernel/arm64 on an emulated arm64 machine,
# with Debian 12's kernel and JDK. `arm64-guest` only prepares that, and `run-arm64` only runs it.

ARM64_BUILD      := $(BUILD)/arm64
ARM64_COMMAND    := $(ARM64_BUILD)/tested/gctrace
ARM64_GUEST_ROOT ?= $(GUESTS)/arm64-root
ARM64_GUEST_DEBS := bash binutils coreutils dash e2fsprogs jattach libglib2.0-0 mount \
	openjdk-17-jre-headless python3-pytest util-linux
# For a filesystem that a test can freeze.
$(GUESTS)/arm64/vmlinuz: GUEST_MODULES += loop crc16 crc32c_generic mbcache jbd2 ext4

.PHONY: test-arm64 arm64-guest run-arm64

# Emulated, Python would take longer to compile its modules than the tests take to run.
$(GUESTS)/arm64-root/unpacked:
	rm -rf $(@D)
	user/packaging/debian-root.sh bookworm arm64 $(@D) $(ARM64_GUEST_DEBS)
	$(PYTHON) -m compileall -qq -x '/(pygments/lexers|setuptools|test)/' $(@D)/usr/lib/python3*/
	touch $@

# $(call arm64-go-workloads,NAME,PROGRAM), as go-workloads but without cgo.
define arm64-go-workloads
ARM64_WORKLOADS += $(if $(wildcard $(2)),$(ARM64_BUILD)/workloads/runtimes/go-$(1)-pie)

$(ARM64_BUILD)/workloads/runtimes/go-$(1)-%: $(RUNTIME_SOURCES)/driven.go
	$$(GO_ENV) CGO_ENABLED=0 GOARCH=arm64 $(2) build $$(GO_FLAGS_$$*) -o $$@ $$<
endef

ARM64_WORKLOADS := $(ARM64_BUILD)/workloads/compiled
$(eval $(call arm64-go-workloads,debian,/usr/bin/go))
$(eval $(call arm64-go-workloads,newest,$(GCTRACE_RUNTIMES)/go/bin/go))

$(ARM64_BUILD)/workloads/compiled: $(WORKLOADS)/compiled
	@mkdir -p $(@D)
	cp $(WORKLOADS)/*.class $< $(@D)

$(BUILD)/tests/kernel/arm64/decoding: %: %.o \
		$(filter-out %/fault_event.o,$(filter $(BUILD)/user/arch/%,$(USER_OBJECTS)))
	$(CC) $(LDFLAGS) $^ $(CAPSTONE_$(CPU)) $(shell $(PKG_CONFIG) --libs glib-2.0) -o $@

# It is the static file that is tested. The harness looks for a process named gctrace.
arm64-guest: $(ARM64_WORKLOADS) $(GUESTS)/arm64/initramfs.cpio $(ARM64_GUEST_ROOT)/unpacked
	@$(MAKE) $(SUBMAKE_FLAGS) ARCH=arm64 BUILD=$(ARM64_BUILD) static \
		$(addprefix $(ARM64_BUILD)/,gctrace-example tests/kernel/arm64/decoding)
	install -D $(ARM64_BUILD)/gctrace-static $(ARM64_COMMAND)

# The guest's clock goes by its instructions, so a busy host cannot make it miss a deadline.
run-arm64: export QEMU_ARGS += -icount shift=2
run-arm64: HARNESS_ENV += GCTRACE_BUILD=$(ARM64_BUILD) GCTRACE_COMMAND=$(ARM64_COMMAND)
run-arm64:
	GUEST_ROOT=$(ARM64_GUEST_ROOT) $(call guest-pytest,arm64) tests/kernel/arm64 $(PYTEST_ARGS)

test-arm64:
	$(call install-debs,$(BUILD_DEBS) $(JDK_DEBS) $(call cross-debs,arm64) $(GUEST_DEBS) \
		golang-go qemu-system-arm)
	@$(MAKE) $(SUBMAKE_FLAGS) arm64-guest
	@$(MAKE) $(SUBMAKE_FLAGS) run-arm64
