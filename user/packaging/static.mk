# `make static` builds gctrace as one file that needs nothing of the machine but /proc and /sys. It
# has the objects of the usual build, and those of static/, which stand in for the machine's files.
# `make image` packs that file as an OCI image, and `make notices` gathers its licences.

STATIC         := $(BUILD)/gctrace-static
STATIC_SOURCES := $(wildcard user/packaging/static/*.c)
STATIC_OBJECTS := $(STATIC_SOURCES:%.c=$(BUILD)/%.o)
STATIC_WRAPS    = $(addprefix -Xlinker --wrap=,$(shell sed -n 's/^WRAP(\(.*\));/\1/p' $(STATIC_SOURCES)))

CARRIED := $(BUILD)/user/packaging/static
# user/top/terminal_type.c takes other types for one of these.
CARRIED_TERMINALS := xterm xterm-256color screen screen-256color tmux tmux-256color rxvt \
	rxvt-unicode rxvt-unicode-256color linux vt100 vt102 vt220 ansi
USER_CPPFLAGS += -DCARRIED='"$(CARRIED)"'

NOTICES    := $(BUILD)/gctrace-static.copyright
IMAGE      := $(BUILD)/gctrace-image.tar
IMAGE_DEBS := umoci

.PHONY: static notices image
static: $(STATIC)
notices: $(NOTICES)
image: $(IMAGE)

# The USDT notes are sections of their own, which this leaves in place.
$(CARRIED)/agent.so: $(BUILD)/libgctrace-jvmti.so
	@mkdir -p $(@D)
	$(STRIP) --strip-debug $< -o $@

$(CARRIED)/terminals: user/packaging/static.mk
	@mkdir -p $(@D)
	for name in $(CARRIED_TERMINALS); do \
		entry=$$(infocmp -0 -q -Q2 $$name) && echo $$name $$entry || exit; done > $@

$(CARRIED)/carried.o: $(CARRIED)/agent.so $(CARRIED)/terminals

# glibc warns of each function that could load a name service, which static/name_services.c prevents.
NSS_WARNINGS := -e 'in statically linked applications requires' -e ': in function `' \
	-e 'linker garbage collection'

$(STATIC): private PKG_CONFIG_LINK := --static
$(STATIC): $(USER_OBJECTS) $(TRANSLATE_OBJECTS) $(STATIC_OBJECTS) Makefile user/packaging/static.mk
	$(CC) $(LDFLAGS) -static-pie -Wl,--gc-sections,--strip-debug,-z,now $(filter %.o,$^) \
		$(STATIC_WRAPS) $(USER_LIBS) -o $@ > $(CARRIED)/link.log 2>&1 || \
		{ cat $(CARRIED)/link.log >&2; exit 1; }
	grep -v $(NSS_WARNINGS) $(CARRIED)/link.log >&2 || true
	$(ANNOUNCE)

# From Debian 13 on, libelf also needs Zstandard.
$(NOTICES): $(STATIC) user/packaging/notices.sh
	SYSROOT=$(SYSROOT) user/packaging/notices.sh \
		$(if $(findstring -lzstd,$(shell $(PKG_CONFIG) --static --libs libelf)),libzstd-dev) > $@
	$(ANNOUNCE)

$(IMAGE): $(STATIC) $(NOTICES) user/packaging/build-image.sh
	$(call install-debs,$(IMAGE_DEBS))
	user/packaging/build-image.sh $(STATIC) $(NOTICES) $(VERSION) $(DEB_ARCH) $@
	$(ANNOUNCE)

-include $(STATIC_OBJECTS:.o=.d)
