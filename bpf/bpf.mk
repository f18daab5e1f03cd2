# The BPF programs: two objects from the same sources, which the command embeds. core/compat.h
# says how the portable one differs.

BPF_BUILD        ?= $(BUILD)/bpf
BPF_SOURCES      := $(sort $(shell find bpf -name '*.bpf.c'))
BPF_OBJECTS      := $(filter-out %/portable.bpf.o,$(BPF_SOURCES:bpf/%.c=$(BPF_BUILD)/%.o))
PORTABLE_OBJECTS := $(BPF_SOURCES:bpf/%.c=$(BPF_BUILD)/portable/%.o)
SKELETON         := $(BPF_BUILD)/gctrace.skel.h $(BPF_BUILD)/portable.skel.h
BPF_CFLAGS        = -target bpf -mcpu=v3 -std=gnu11 -O2 -g -Wall -Wextra $(ERRORS) \
	-DCPU_HEADER='"core/arch/$(CPU).h"' -Iinclude -Ivmlinux -Ibpf \
	-idirafter /usr/include/$(MACHINE) -idirafter /usr/$(MACHINE)/include

$(BPF_BUILD)/%.bpf.o: bpf/%.bpf.c
	@mkdir -p $(@D)
	$(CLANG) $(BPF_CFLAGS) -MMD -MP -c $< -o $@

$(BPF_BUILD)/portable/%.bpf.o: bpf/%.bpf.c
	@mkdir -p $(@D)
	$(CLANG) $(BPF_CFLAGS) -DPORTABLE -fvisibility=hidden -MMD -MP -c $< -o $@

$(BUILD)/lint/bpf/core/portable.bpf.tidy: BPF_CFLAGS += -DPORTABLE

$(BPF_BUILD)/gctrace.o: $(BPF_OBJECTS)
	$(BPFTOOL) gen object $@ $^

$(BPF_BUILD)/portable.o: $(PORTABLE_OBJECTS)
	$(BPFTOOL) gen object $@ $^

$(SKELETON): %.skel.h: %.o
	$(BPFTOOL) gen skeleton $< name $(*F)_bpf > $@

-include $(BPF_OBJECTS:.o=.d) $(PORTABLE_OBJECTS:.o=.d)
