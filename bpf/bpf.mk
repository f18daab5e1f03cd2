# The BPF programs: one object, which the command embeds.

BPF_BUILD   ?= $(BUILD)/bpf
BPF_SOURCES := $(sort $(shell find bpf -name '*.bpf.c'))
BPF_OBJECTS := $(BPF_SOURCES:bpf/%.c=$(BPF_BUILD)/%.o)
SKELETON    := $(BPF_BUILD)/gctrace.skel.h
BPF_CFLAGS   = -target bpf -mcpu=v3 -std=gnu11 -O2 -g -Wall -Wextra $(ERRORS) \
	-DCPU_HEADER='"core/arch/$(CPU).h"' -Iinclude -Ivmlinux -Ibpf \
	-idirafter /usr/include/$(MACHINE) -idirafter /usr/$(MACHINE)/include

$(BPF_BUILD)/%.bpf.o: bpf/%.bpf.c
	@mkdir -p $(@D)
	$(CLANG) $(BPF_CFLAGS) -MMD -MP -c $< -o $@

$(BPF_BUILD)/gctrace.o: $(BPF_OBJECTS)
	$(BPFTOOL) gen object $@ $^

$(SKELETON): $(BPF_BUILD)/gctrace.o
	$(BPFTOOL) gen skeleton $< name gctrace_bpf > $@

-include $(BPF_OBJECTS:.o=.d)
