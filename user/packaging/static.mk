# `make static`: gctrace as one file that needs nothing of the machine but /proc and /sys. It has the
# objects of the usual build, and those of static/, which stand in for the machine's files.

STATIC         := $(BUILD)/gctrace-static
STATIC_SOURCES := $(wildcard user/packaging/static/*.c)
STATIC_OBJECTS := $(STATIC_SOURCES:%.c=$(BUILD)/%.o)
STATIC_WRAPS    = $(addprefix -Xlinker --wrap=,$(shell sed -n 's/^WRAP(\(.*\));/\1/p' $(STATIC_SOURCES)))

CARRIED := $(BUILD)/user/packaging/static
# user/top/terminal_type.c takes other types for one of these.
CARRIED_TERMINALS := xterm xterm-256color screen screen-256color tmux tmux-256color rxvt \
	rxvt-unicode rxvt-unicode-256color linux vt100 vt102 vt220 ansi
USER_CPPFLAGS += -DCARRIED='"$(CARRIED)"'

.PHONY: static
static: $(STATIC)

# The USDT notes are sections of their own, which this leaves in place.
$(CARRIED)/agent.so: $(BUILD)/libgctrace-jvmti.so
	@mkdir -p $(@D)
	$(STRIP) --strip-debug $< -o $@

$(CARRIED)/terminals: user/packaging/static.mk
	@mkdir -p $(@D)
	for name in $(CARRIED_TERMINALS); do \
		entry=$$(infocmp -0 -q -Q2 $$name) && echo $$name $$entry || exit; done > $@

$(CARRIED)/carried.o: $(CARRIED)/agent.so $(CARRIED)/terminals
$(STATIC_OBJECTS): | $(SYSROOT_READY)

# glibc warns of each function that could load a name service, which static/name_services.c prevents.
NSS_WARNINGS := -e 'in statically linked applications requires' -e ': in function `'

$(STATIC): private PKG_CONFIG_LINK := --static
$(STATIC): $(USER_OBJECTS) $(TRANSLATE_OBJECTS) $(STATIC_OBJECTS) Makefile user/packaging/static.mk
	$(CC) $(LDFLAGS) -static-pie -Wl,--gc-sections,--strip-debug,-z,now $(filter %.o,$^) \
		$(STATIC_WRAPS) $(USER_LIBS) -o $@ 2> $(CARRIED)/link.log || \
		{ cat $(CARRIED)/link.log >&2; exit 1; }
	grep -v $(NSS_WARNINGS) $(CARRIED)/link.log >&2 || true
	$(ANNOUNCE)

-include $(STATIC_OBJECTS:.o=.d)
