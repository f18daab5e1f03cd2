# `make lint` checks every source file, with warnings as errors. `make format` lays the C files out.

LINT_DEBS := clang-format clang-tidy eslint flake8 libcmocka-dev mypy python3-selenium shellcheck

LINT_ROOTS  := bpf docs include probes tests user vmlinux
LINT_C      := $(sort $(shell find $(LINT_ROOTS) -name '*.[ch]'))
LINT_SHELL  := $(wildcard .ci/*) $(shell find $(LINT_ROOTS) -name '*.sh')
LINT_JS     := $(shell find $(LINT_ROOTS) -name '*.js')
LINT_TYPED  := tests/check_layout.py tests/bench tests/e2e/harness
TIDY_STAMPS := $(patsubst %.c,$(BUILD)/lint/%.tidy,$(filter %.c,$(LINT_C)))

TIDY_CFLAGS = $(USER_CPPFLAGS) $(JDK_CPPFLAGS) $(UNIT_CPPFLAGS) $(FUZZ_CPPFLAGS)
$(BUILD)/lint/%.bpf.tidy: TIDY_CFLAGS = $(BPF_CFLAGS)
# The product's own sources must compile with no warning. Those of the tests need not.
$(BUILD)/lint/bpf/%.tidy: STRICT = -Werror
$(BUILD)/lint/user/%.tidy $(BUILD)/lint/probes/%.tidy: STRICT = $(WARNINGS) -Werror
# A tenth of the analyzer's default budget for a function keeps the whole tree within minutes.
TIDY_BUDGET := -Xclang -analyzer-config -Xclang max-nodes=20000

.PHONY: lint lint-format lint-layout lint-tidy lint-shell lint-python lint-javascript format

lint:
	$(call install-debs,$(BUILD_DEBS) $(LINT_DEBS))
	@$(MAKE) $(SUBMAKE_FLAGS) --keep-going --output-sync \
		lint-format lint-layout lint-shell lint-python lint-javascript lint-tidy

lint-format:
	clang-format --dry-run --Werror $(LINT_C)

lint-layout:
	$(PYTHON) tests/check_layout.py .

lint-shell:
	shellcheck $(LINT_SHELL)

lint-python:
	flake8 $(LINT_ROOTS)
	mypy --strict --cache-dir $(BUILD)/lint/mypy $(LINT_TYPED)

# A Node.js that is not Debian's does not look for modules where Debian's ESLint has them.
lint-javascript:
	NODE_PATH=/usr/share/nodejs eslint --format unix --max-warnings 0 $(LINT_JS)

lint-tidy: $(TIDY_STAMPS)

$(BUILD)/lint/%.tidy: %.c .clang-tidy | $(SKELETON)
	@mkdir -p $(@D)
	$(CLANG) $(TIDY_CFLAGS) $(STRICT) -fsyntax-only -MMD -MP -MT $@ -MF $@.d $<
	clang-tidy --quiet $< -- $(TIDY_CFLAGS) $(TIDY_BUDGET) -fno-caret-diagnostics
	@touch $@

format:
	clang-format -i $(LINT_C)

-include $(TIDY_STAMPS:=.d)
