# The programs that the tests of Go, CPython, Ruby and Node.js trace.
# GCTRACE_RUNTIMES holds go/, a newer Go than Debian's, and python/, a CPython without probes.

GCTRACE_RUNTIMES ?= /opt/gctrace-runtimes

TEST_DEBS  += golang-go libpython3.11 python3 ruby $(if $(shell command -v node),,nodejs)
BENCH_DEBS += bpftrace

RUNTIME_SOURCES := tests/workloads/runtimes
RUNTIME_BUILDS  := $(BUILD)/workloads/runtimes

GO_FORMS          := plain stripped pie external
GO_FLAGS_stripped := -ldflags='-s -w'
GO_FLAGS_pie      := -ldflags='-s -w' -buildmode=pie
GO_FLAGS_external := -ldflags='-s -w -linkmode=external' -buildmode=pie
GO_ENV             = env -u GOROOT -u GOFLAGS CC='$(CC)' CGO_ENABLED=1 GOTOOLCHAIN=local

# $(call go-workloads,NAME,PROGRAM). Without the program, its tests say that it is missing.
define go-workloads
ifneq ($(wildcard $(2)),)
TEST_PRODUCTS += $(addprefix $(RUNTIME_BUILDS)/go-$(1)-,$(GO_FORMS) library.so)

$(RUNTIME_BUILDS)/go-$(1)-library.so: $(RUNTIME_SOURCES)/library.go
	$$(GO_ENV) $(2) build -ldflags='-s -w' -buildmode=c-shared -o $$@ $$<

$(RUNTIME_BUILDS)/go-$(1)-%: $(RUNTIME_SOURCES)/driven.go
	$$(GO_ENV) $(2) build $$(GO_FLAGS_$$*) -o $$@ $$<
endif
endef

$(eval $(call go-workloads,debian,/usr/bin/go))
$(eval $(call go-workloads,newest,$(GCTRACE_RUNTIMES)/go/bin/go))

LIBPYTHON     := $(firstword $(wildcard /usr/lib/$(MACHINE)/libpython3.*.so.1.0))
TEST_PRODUCTS += $(if $(LIBPYTHON),$(RUNTIME_BUILDS)/embedded)

$(RUNTIME_BUILDS)/embedded: $(RUNTIME_SOURCES)/embedded.c
	@mkdir -p $(@D)
	$(CC) $(WARNINGS) $< $(LIBPYTHON) -o $@
