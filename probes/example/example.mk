# The example collector, which shows the probes of probes.h in use.

DEBS       += systemtap-sdt-dev
TEST_DEBS  += bpftrace g++
PRODUCTS   += $(BUILD)/gctrace-example

$(BUILD)/gctrace-example: $(wildcard probes/example/*.[ch] include/gctrace/*.h)
	@mkdir -p $(@D)
	$(CC) -std=c11 -D_GNU_SOURCE -Iinclude $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) \
		$(filter %.c,$^) -o $@
