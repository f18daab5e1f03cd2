# `make test-unit` runs every tests/unit/test_*.c twice: as the product is built, and under ASan
# and UBSan. The other .c files here are helpers that any test may use.

TEST_DEBS += libcmocka-dev binutils lld systemtap-sdt-dev

UNIT           := $(BUILD)/tests/unit
UNIT_FIXTURES  := $(UNIT)/fixtures
UNIT_TESTS     := $(sort $(wildcard tests/unit/test_*.c))
UNIT_HELPERS   := $(filter-out $(UNIT_TESTS),$(wildcard tests/unit/*.c))
UNIT_MODULES   := $(filter-out user/cli/main.c,$(USER_SOURCES)) $(TRANSLATE_SOURCES)
UNIT_CFLAGS     = $(USER_CFLAGS) -DFIXTURES='"$(abspath $(UNIT_FIXTURES))"'
UNIT_SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
UNIT_PROGRAMS  :=

# $(call unit-variant,NAME,FLAGS,WHERE THE MODULES' OBJECTS ARE). From an archive, a test links only
# the modules that it uses.
define unit-variant
UNIT_PROGRAMS += $(UNIT_TESTS:tests/unit/%.c=$(UNIT)/$(1)/%)

$(UNIT)/$(1)/%.o: %.c
	@mkdir -p $$(@D)
	$$(CC) $$(UNIT_CFLAGS) $(2) -MMD -MP -c $$< -o $$@

$(UNIT)/$(1)/user/trace/kernel.o: $(SKELETON)

$(UNIT)/$(1)/modules.a: $(UNIT_MODULES:%.c=$(3)/%.o) $(UNIT_HELPERS:%.c=$(UNIT)/$(1)/%.o)
	rm -f $$@
	$$(AR) qcs $$@ $$^

$(UNIT_TESTS:tests/unit/%.c=$(UNIT)/$(1)/%): $(UNIT)/$(1)/%: $(UNIT)/$(1)/tests/unit/%.o \
		$(UNIT)/$(1)/modules.a
	$$(CC) $$(LDFLAGS) $(2) $$^ -lcmocka $$(USER_LIBS) -o $$@

-include $(patsubst %.c,$(UNIT)/$(1)/%.d,$(UNIT_MODULES) $(UNIT_HELPERS) $(UNIT_TESTS))
endef

$(eval $(call unit-variant,plain,,$(BUILD)))
$(eval $(call unit-variant,sanitized,$$(UNIT_SANITIZERS),$(UNIT)/sanitized))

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

UNIT_FIXTURE_FILES := $(UNIT_SAMPLES) $(addprefix $(UNIT_FIXTURES)/,actor bfd.debug other.debug \
	no-id.debug bfd.stripped no-id.stripped)

# GLib's own allocator, before 2.76, would hide its blocks from ASan.
.PHONY: test-unit
test-unit: $(UNIT_PROGRAMS) $(UNIT_FIXTURE_FILES)
	@failed=; for test in $(UNIT_PROGRAMS); do echo "$$test"; \
		G_SLICE=always-malloc G_DEBUG=fatal-criticals timeout 120 $$test || \
		failed="$$failed $$test"; done; \
	if [ -n "$$failed" ]; then echo "failed:$$failed" >&2; exit 1; fi
