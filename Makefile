# gctrace. `make` builds the products into build/, and `make deps` installs what that takes.
#
#   ARCH=arm64  builds for that CPU, in build/arm64
#   V=1         shows each command
#   WERROR=1    makes a compiler's warning an error, as in CI
#
# The fragments that are included below have the other targets: install, test, lint and so on.

VERSION := 0.1.0

include user/packaging/cross.mk

BUILD   ?= build
CLANG   ?= clang
BPFTOOL ?= $(firstword $(shell command -v bpftool) /usr/sbin/bpftool)
PKG_CONFIG ?= pkg-config
STRIP   ?= strip
CFLAGS  ?= -O2 -g

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.PHONY: all clean deps
ifneq ($(V),1)
.SILENT:
endif

# The last line of each product's recipe.
ANNOUNCE = @echo "built $@"

MACHINE  := $(shell $(CC) -dumpmachine 2>/dev/null)
CPU      := $(firstword $(subst -, ,$(MACHINE)))
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes
ERRORS   := $(if $(filter 1,$(WERROR)),-Werror)
C_FLAGS   = -std=c11 -Iinclude $(WARNINGS) $(ERRORS) $(CPPFLAGS) $(CFLAGS)

PUBLIC_HEADERS := $(wildcard include/gctrace/*.h)
PRODUCTS := $(addprefix $(BUILD)/,gctrace libgctranslate.so gctranslate.pc libgctrace-jvmti.so \
	libgctrace-bdwgc.so gctrace-example)

all: $(PRODUCTS)

clean:
	rm -rf $(BUILD)

include bpf/bpf.mk

# ---- libgctranslate, which depends on libc alone ----

SONAME            := libgctranslate.so.1
TRANSLATE_SOURCES := $(sort $(wildcard user/translate/*.c))
TRANSLATE_OBJECTS := $(TRANSLATE_SOURCES:%.c=$(BUILD)/%.o)

$(BUILD)/user/translate/%.o: user/translate/%.c
	@mkdir -p $(@D)
	$(CC) $(C_FLAGS) -fPIC -MMD -MP -c $< -o $@

$(BUILD)/$(SONAME): $(TRANSLATE_OBJECTS) user/translate/exports.map
	$(CC) $(LDFLAGS) -shared -Wl,-soname,$(SONAME) \
		-Wl,--version-script=user/translate/exports.map $(TRANSLATE_OBJECTS) -o $@

$(BUILD)/libgctranslate.so: $(BUILD)/$(SONAME)
	ln -sf $(SONAME) $@
	$(ANNOUNCE)

# $(call gctranslate-pc,LIBDIR,INCLUDEDIR) prints the pkg-config file for those directories.
gctranslate-pc = sed -e 's|@LIBDIR@|$(1)|' -e 's|@INCLUDEDIR@|$(2)|' -e 's|@VERSION@|$(VERSION)|' \
	user/translate/gctranslate.pc.in

$(BUILD)/gctranslate.pc: user/translate/gctranslate.pc.in Makefile
	@mkdir -p $(@D)
	$(call gctranslate-pc,$(abspath $(BUILD)),$(abspath include)) > $@
	$(ANNOUNCE)

# ---- The command ----

LIBRARIES    := glib-2.0 json-c libelf libevent_core libevent_extra ncursesw zlib
USER_SOURCES := $(filter-out $(TRANSLATE_SOURCES) $(wildcard user/arch/*/*.c) user/packaging/%, \
	$(sort $(shell find user -name '*.c'))) $(wildcard user/arch/$(CPU)/*.c)
USER_OBJECTS := $(USER_SOURCES:%.c=$(BUILD)/%.o)
# Libraries' headers, and the generated skeleton, are not ours to warn about. Nor is a function that
# GLib has deprecated in favour of one that Debian 12 lacks.
USER_CPPFLAGS = -std=c11 -D_GNU_SOURCE -DGCTRACE_VERSION='"$(VERSION)"' \
	-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_70 \
	-Iinclude -iquote user -iquote bpf -iquote probes -isystem $(BPF_BUILD) \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(LIBRARIES)))
USER_CFLAGS = $(USER_CPPFLAGS) $(WARNINGS) $(ERRORS) $(CPPFLAGS) $(CFLAGS)
# Capstone's shared library relocates its tables for a dozen CPUs as it loads, which takes 3 MiB.
# With the entry points of the others defined here, the archive gives only the one that is used.
CAPSTONE_CPUS    := AArch64 ARM BPF EVM M680X M68K Mips MOS65XX PPC RISCV SH Sparc SystemZ \
	TMS320C64x TRICORE WASM X86 XCore
capstone-for      = $(foreach other,$(filter-out $(1),$(CAPSTONE_CPUS)), \
	-Wl,--defsym=$(other)_global_init=0,--defsym=$(other)_option=0) -l:libcapstone.a
CAPSTONE_x86_64  := $(call capstone-for,X86)
CAPSTONE_aarch64 := $(call capstone-for,AArch64)
# libbpf is static because its BPF-side header and the library must be of one version.
# user/trace/kernel_btf.c, usdt_sites.h and cookies.c explain the wraps.
USER_LIBS = -Wl,--wrap=btf__load_vmlinux_btf,--wrap=bpf_program__attach_uprobe_opts \
	-Wl,--wrap=bpf_prog_load -l:libbpf.a \
	$(CAPSTONE_$(CPU)) $(shell $(PKG_CONFIG) $(PKG_CONFIG_LINK) --libs $(LIBRARIES)) -lm -pthread

$(BUILD)/user/%.o: user/%.c
	@mkdir -p $(@D)
	$(CC) $(USER_CFLAGS) -MMD -MP -c $< -o $@

# What these embed is not in the compiler's own lists of dependencies.
$(BUILD)/user/trace/object.o: $(SKELETON)

# It finds libgctranslate beside it in build/, and in ../lib once it is installed.
$(BUILD)/gctrace: $(USER_OBJECTS) $(BUILD)/libgctranslate.so Makefile
	$(CC) $(LDFLAGS) $(USER_OBJECTS) -L$(BUILD) -lgctranslate \
		-Wl,-rpath,'$$ORIGIN',-rpath,'$$ORIGIN/../lib' $(USER_LIBS) -o $@
	$(ANNOUNCE)

# ---- What runs inside a target ----

# The directory of jvmti.h. That of any JDK from 8 on will do.
JDK_HOMES   := $(JAVA_HOME) $(patsubst %/bin/javac,%,$(realpath $(shell command -v javac))) \
	/usr/lib/jvm/*
JDK_INCLUDE ?= $(patsubst %/jvmti.h,%,$(firstword $(wildcard $(JDK_HOMES:=/include/jvmti.h))))
JDK_CPPFLAGS = $(if $(JDK_INCLUDE),-isystem $(JDK_INCLUDE) -isystem $(JDK_INCLUDE)/linux)

# The agent links against nothing, and `-z defs` fails the build if a compiler slips in a call to
# libc. `-z nodelete` keeps the reason for a failed load where gctrace can read it.
$(BUILD)/libgctrace-jvmti.so: $(wildcard probes/jvmti/*.[ch]) $(PUBLIC_HEADERS)
	$(if $(JDK_INCLUDE),,$(error no jvmti.h; run `sudo make deps`, or set JAVA_HOME to a JDK))
	@mkdir -p $(@D)
	$(CC) $(C_FLAGS) $(JDK_CPPFLAGS) $(LDFLAGS) \
		-fPIC -fvisibility=hidden -ffreestanding -fno-stack-protector -fno-sanitize=all \
		-shared -nostdlib -Wl,-z,defs,-z,nodelete,-z,noexecstack $(filter %.c,$^) -o $@
	$(ANNOUNCE)

# The hook for Boehm GC finds libgc at run time. libgc keeps a pointer into it, so it never unloads.
$(BUILD)/libgctrace-bdwgc.so: $(wildcard probes/bdwgc/*.[ch]) $(PUBLIC_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(C_FLAGS) -D_GNU_SOURCE $(LDFLAGS) -shared -fPIC -fvisibility=hidden \
		-Wl,-soname,$(@F),-z,defs,-z,now,-z,nodelete $(filter %.c,$^) -ldl -o $@
	$(ANNOUNCE)

$(BUILD)/gctrace-example: $(wildcard probes/example/*.[ch]) $(PUBLIC_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(C_FLAGS) -D_GNU_SOURCE $(LDFLAGS) $(filter %.c,$^) -o $@
	$(ANNOUNCE)

# ---- Debian packages ----

LIBRARY_DEBS := libbpf-dev libelf-dev zlib1g-dev libglib2.0-dev libjson-c-dev libevent-dev \
	libncurses-dev libcapstone-dev libgc-dev systemtap-sdt-dev
BUILD_DEBS   := gcc make clang bpftool pkg-config ncurses-bin $(LIBRARY_DEBS) \
	esbuild libjs-chart.js node-pako $(if $(JDK_INCLUDE),,default-jdk-headless) $(COMPILER_DEBS)

# $(call install-debs,PACKAGES) installs those that are missing.
define install-debs
@missing=$$(for p in $(sort $(1)); do \
	dpkg-query -W -f='$${Status}\n' $$p 2>/dev/null | grep -q 'ok installed' || echo $$p; done); \
if [ -n "$$missing" ]; then echo installing $$missing && apt-get update -qq && \
	DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $$missing; fi
endef

# A goal that installs packages goes on in a second make, which sees the tools that it brought.
SUBMAKE_FLAGS = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

deps:
	$(call install-debs,$(BUILD_DEBS))

include user/report/page/page.mk user/packaging/package.mk user/packaging/static.mk
include tests/workloads/workloads.mk tests/tests.mk tests/lint.mk tests/fuzz/fuzz.mk \
	tests/kernel/kernel.mk

-include $(TRANSLATE_OBJECTS:.o=.d) $(USER_OBJECTS:.o=.d)
