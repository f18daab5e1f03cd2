# The hook for Boehm GC. It needs libgc's header, and finds the library itself at run time.

DEBS       += libgc-dev systemtap-sdt-dev
TEST_DEBS  += guile-3.0
PRODUCTS   += $(BUILD)/libgctrace-bdwgc.so

# libgc keeps a pointer into it, so it is never unloaded.
$(BUILD)/libgctrace-bdwgc.so: $(wildcard probes/bdwgc/*.[ch] include/gctrace/*.h)
	@mkdir -p $(@D)
	$(CC) -std=c11 -D_GNU_SOURCE -Iinclude $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) \
		-shared -fPIC -fvisibility=hidden -Wl,-soname,$(@F),-z,defs,-z,now,-z,nodelete \
		$(filter %.c,$^) -ldl -o $@
