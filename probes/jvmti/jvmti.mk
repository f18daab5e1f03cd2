# The JVMTI agent. JDK_INCLUDE is the directory of jvmti.h; that of any JDK from 8 on will do.

JDK_HOMES   := $(JAVA_HOME) $(patsubst %/bin/javac,%,$(realpath $(shell command -v javac))) \
	/usr/lib/jvm/*
JDK_INCLUDE ?= $(patsubst %/jvmti.h,%,$(firstword $(wildcard $(JDK_HOMES:=/include/jvmti.h))))
JDK_CPPFLAGS = $(if $(JDK_INCLUDE),-isystem $(JDK_INCLUDE) -isystem $(JDK_INCLUDE)/linux)

DEBS          += jattach systemtap-sdt-dev $(if $(JDK_INCLUDE),,default-jdk-headless)
TEST_DEBS     += musl
PRODUCTS      += $(BUILD)/libgctrace-jvmti.so
LINT_CPPFLAGS += $(JDK_CPPFLAGS)

# It links against nothing, and `-z defs` fails the build if a compiler slips in a call to libc.
# `-z nodelete` keeps the reason for a failed load where gctrace can read it.
$(BUILD)/libgctrace-jvmti.so: $(wildcard probes/jvmti/*.[ch] include/gctrace/*.h)
	$(if $(JDK_INCLUDE),,$(error no jvmti.h; run `sudo make deps`, or set JAVA_HOME to a JDK))
	@mkdir -p $(@D)
	$(CC) -std=c11 -Iinclude $(JDK_CPPFLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) \
		-fPIC -fvisibility=hidden -ffreestanding -fno-stack-protector -fno-sanitize=all \
		-shared -nostdlib -Wl,-z,defs,-z,nodelete,-z,noexecstack $(filter %.c,$^) -o $@
