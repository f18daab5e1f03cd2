# gctrace. `make` builds into build/; the README has the other targets.

VERSION := 0.1.0
BUILD   ?= build
CLANG   ?= clang
BPFTOOL ?= $(firstword $(shell command -v bpftool) /usr/sbin/bpftool)
PKG_CONFIG ?= pkg-config

# Each part adds the Debian packages that it needs to DEBS, and what `make` builds to PRODUCTS.
DEBS := gcc make clang llvm bpftool pkg-config libbpf-dev libelf-dev zlib1g-dev libjansson-dev \
	libglib2.0-dev
PRODUCTS := $(BUILD)/gctrace $(BUILD)/libgctranslate.so

LIBRARIES := glib-2.0 jansson libelf zlib
WARNINGS  := -Wall -Wextra -Werror -Wshadow -Wstrict-prototypes -Wmissing-prototypes
CFLAGS    ?= -O2 -g
# Libraries' headers, and the generated skeleton, are not ours to warn about.
USER_CPPFLAGS = -std=c11 -D_GNU_SOURCE -DGCTRACE_VERSION='"$(VERSION)"' -Iinclude -Iuser \
	-isystem $(BUILD)/bpf $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(LIBRARIES)))
USER_CFLAGS = $(USER_CPPFLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS)
# libbpf is static because its BPF-side header and the library must be of one version.
# user/trace/kernel_btf.c explains the wrap.
USER_LIBS = -Wl,--wrap=btf__load_vmlinux_btf -l:libbpf.a $(shell $(PKG_CONFIG) --libs $(LIBRARIES)) -pthread

MACHINE  := $(shell $(CC) -dumpmachine 2>/dev/null)
BPF_ARCH := $(if $(filter aarch64%,$(MACHINE)),arm64,x86)
BPF_CFLAGS = -target bpf -mcpu=v3 -std=gnu11 -O2 -g -Wall -Wextra -Werror \
	-D__TARGET_ARCH_$(BPF_ARCH) -Iinclude -Ivmlinux -Ibpf \
	-idirafter /usr/include/$(MACHINE) -idirafter /usr/$(MACHINE)/include

BPF_SOURCES       := $(sort $(wildcard bpf/*.bpf.c bpf/*/*.bpf.c))
TRANSLATE_SOURCES := $(sort $(wildcard user/translate/*.c))
USER_SOURCES      := $(filter-out $(TRANSLATE_SOURCES),$(sort $(shell find user -name '*.c')))
BPF_OBJECTS       := $(BPF_SOURCES:%.c=$(BUILD)/%.o)
TRANSLATE_OBJECTS := $(TRANSLATE_SOURCES:%.c=$(BUILD)/%.o)
USER_OBJECTS      := $(USER_SOURCES:%.c=$(BUILD)/%.o)
SKELETON          := $(BUILD)/bpf/gctrace.skel.h
SONAME            := libgctranslate.so.1

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.PHONY: all clean deps

include $(wildcard user/*/*.mk probes/*.mk probes/*/*.mk tests/*.mk tests/*/*.mk docs/*/*.mk)

all: $(PRODUCTS)

$(BUILD)/bpf/%.bpf.o: bpf/%.bpf.c
	@mkdir -p $(@D)
	$(CLANG) $(BPF_CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/bpf/gctrace.o: $(BPF_OBJECTS)
	$(BPFTOOL) gen object $@ $^

$(SKELETON): $(BUILD)/bpf/gctrace.o
	$(BPFTOOL) gen skeleton $< name gctrace_bpf > $@

$(BUILD)/user/trace/kernel.o: $(SKELETON)

$(BUILD)/user/translate/%.o: user/translate/%.c
	@mkdir -p $(@D)
	$(CC) -std=c11 -Iinclude $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -fPIC -MMD -MP -c $< -o $@

$(BUILD)/user/%.o: user/%.c
	@mkdir -p $(@D)
	$(CC) $(USER_CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/$(SONAME): $(TRANSLATE_OBJECTS) user/translate/exports.map
	$(CC) $(LDFLAGS) -shared -Wl,-soname,$(SONAME) \
		-Wl,--version-script=user/translate/exports.map $(TRANSLATE_OBJECTS) -o $@

$(BUILD)/libgctranslate.so: $(BUILD)/$(SONAME)
	ln -sf $(SONAME) $@

$(BUILD)/gctrace: $(USER_OBJECTS) $(BUILD)/libgctranslate.so
	$(CC) $(LDFLAGS) $(USER_OBJECTS) -L$(BUILD) -lgctranslate -Wl,-rpath,'$$ORIGIN' \
		$(USER_LIBS) -o $@

# $(call install-debs,PACKAGES) installs those that are missing.
define install-debs
@missing=$$(for p in $(sort $(1)); do \
	dpkg-query -W -f='$${Status}\n' $$p 2>/dev/null | grep -q 'ok installed' || echo $$p; done); \
if [ -n "$$missing" ]; then apt-get update -qq && \
	DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $$missing; fi
endef

deps:
	$(call install-debs,$(DEBS))

clean:
	rm -rf $(BUILD)

-include $(BPF_OBJECTS:.o=.d) $(TRANSLATE_OBJECTS:.o=.d) $(USER_OBJECTS:.o=.d)
