# `make fuzz` runs each tests/fuzz/fuzz_*.c under libFuzzer, ASan and UBSan, from a fixed seed.
#
#   make fuzz FUZZ_SECONDS=600    each for that long, from a random seed
#   make fuzz FUZZERS=elf         only that one

FUZZ_DEBS := binutils libclang-rt-14-dev systemtap-sdt-dev

FUZZ         := $(BUILD)/fuzz
FUZZ_ALL     := $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZERS      ?= $(FUZZ_ALL)
# No fuzzer links these, and leaving them out saves a third of the build.
FUZZ_UNUSED  := $(foreach part,cli inject serve session top trace,user/$(part)/%) \
	$(patsubst %,user/runtime/%/%,cpython node openj9 provider ruby) \
	$(patsubst %,user/runtime/hotspot/%.c,agent agent_load gc_plan hotspot jit safepoint)
FUZZ_SOURCES := $(filter-out $(FUZZ_UNUSED),$(USER_SOURCES)) $(TRANSLATE_SOURCES) \
	user/serve/request.c tests/fuzz/support.c tests/unit/fake_heap.c
FUZZ_FLAGS   := -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
FUZZ_CPPFLAGS = -DFUZZ_BUILD='"$(abspath $(FUZZ))"'

.PHONY: fuzz $(FUZZ_ALL:%=fuzz-%)
fuzz:
	$(call install-debs,$(BUILD_DEBS) $(FUZZ_DEBS))
	@$(MAKE) $(SUBMAKE_FLAGS) --keep-going --output-sync $(FUZZERS:%=fuzz-%)

$(FUZZ_ALL:%=fuzz-%): fuzz-%: $(FUZZ)/fuzz_% $(FUZZ)/seeds/%
	@tests/fuzz/run.sh $(FUZZ) $* $(or $(FUZZ_RUNS_$*),10000) $(FUZZ_SECONDS)

$(FUZZ)/%.o: %.c
	@mkdir -p $(@D)
	$(CLANG) $(USER_CPPFLAGS) $(FUZZ_CPPFLAGS) $(FUZZ_FLAGS) -fsanitize=fuzzer-no-link \
		-MMD -MP -c $< -o $@

$(FUZZ)/user/report/page/page.o: $(PAGE_FILES)

$(FUZZ)/modules.a: $(FUZZ_SOURCES:%.c=$(FUZZ)/%.o)
	rm -f $@
	$(AR) qcs $@ $^

$(FUZZ_ALL:%=$(FUZZ)/fuzz_%): $(FUZZ)/fuzz_%: $(FUZZ)/tests/fuzz/fuzz_%.o $(FUZZ)/modules.a
	$(CLANG) $(FUZZ_FLAGS) -fsanitize=fuzzer $^ $(FUZZ_WRAPS_$*:%=-Wl,--wrap=%) \
		$(CAPSTONE_$(CPU)) $(shell $(PKG_CONFIG) --libs $(LIBRARIES)) -o $@

FUZZ_WRAPS_hotspot := image_open process_read process_read_text
FUZZ_RUNS_heap     := 5000
FUZZ_RUNS_hotspot  := 4000
FUZZ_RUNS_log      := 3000

# Seeds that are text are in the tree. The others are made from the project's own programs.
$(FUZZ)/seeds/%: tests/fuzz/seeds/%.txt
	rm -rf $@ && mkdir -p $@
	split --lines=1 $< $@/
	cp $< $@/

$(FUZZ)/seeds/elf: tests/unit/fixtures/sample.c
	@mkdir -p $@
	$(CC) -O1 -shared -fPIC -nostdlib -Wl,--build-id,-z,noseparate-code,-z,norelro $< -o $@/whole
	objcopy --strip-all --add-gnu-debuglink=$@/whole $@/whole $@/stripped

$(FUZZ)/seeds/log: $(wildcard tests/e2e/logs/*.jsonl)
	rm -rf $@ && mkdir -p $@
	cat $^ | split --lines=3 --filter='{ head -n 1 $<; cat; } > $$FILE' - $@/
	sed -n '3s/.\{100\}/T stdout P &\nT stdout F /p' $< > $@/cri
	sed -n '3{s/"/\\"/g;s/.*/{"log":"&\\n","stream":"stdout"}/p}' $< > $@/docker
	{ head -n 2 $< | gzip -n; sed -n 3p $<; } > $@/gzip

$(FUZZ)/seeds/control:
	@mkdir -p $@
	printf '%s\0' status > $@/status
	printf '%s\0' log off > $@/off
	printf '%s\0' log on json 1000 100 /var/log gc-%pid-%Y.%seq.jsonl 5 1000 65536 > $@/on

$(FUZZ)/seeds/heap:
	@mkdir -p $@
	head -c 7400 /dev/zero > $@/sound

$(FUZZ)/seeds/pclntab: tests/fuzz/seeds/pclntab.s
	@mkdir -p $@
	$(CC) -c $< -o $@.o
	objcopy -O binary --only-section=.data $@.o $@/table

$(FUZZ)/seeds/hotspot: tests/fuzz/seeds/jvm.c $(wildcard bpf/abi/*.h)
	@mkdir -p $@
	for form in WRAPPING SOUND; do \
		$(CC) -D$$form -Iinclude -Ibpf -fno-pie -no-pie -rdynamic -fno-zero-initialized-in-bss $< \
			-o $(FUZZ)/jvm && \
		objcopy -O binary --only-section=.data $(FUZZ)/jvm $@/$$form || exit; done

-include $(patsubst %.c,$(FUZZ)/%.d,$(FUZZ_SOURCES) $(wildcard tests/fuzz/fuzz_*.c))
