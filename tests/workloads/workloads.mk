# The programs that the tests and benchmarks trace, in build/workloads.

JAVAC ?= javac
# It holds the runtimes that Debian lacks, which .ci/run installs.
GCTRACE_RUNTIMES ?= /opt/gctrace-runtimes

JDK_DEBS      := $(if $(shell command -v $(JAVAC)),,default-jdk-headless)
WORKLOADS     := $(BUILD)/workloads
ALL_WORKLOADS := $(addprefix $(WORKLOADS)/,compiled probe_flood probe_driver)

# Compiled for Java 8, so that every JDK runs the same classes. Its own javac has no --release.
$(WORKLOADS)/compiled: $(wildcard tests/workloads/*.java)
	@mkdir -p $(@D)
	$(JAVAC) $(if $(findstring javac 1.8,$(shell $(JAVAC) -version 2>&1)),,--release 8) \
		-encoding UTF-8 -Xlint:all,-options -d $(@D) $^
	@touch $@

$(WORKLOADS)/probe_driver: tests/workloads/probe_library.c
$(WORKLOADS)/probe_flood $(WORKLOADS)/probe_driver: $(WORKLOADS)/%: tests/workloads/%.c \
		$(PUBLIC_HEADERS)
	@mkdir -p $(@D)
	$(CC) -O2 -Iinclude -pthread $(filter %.c,$^) -o $@

RUNTIME_SOURCES := tests/workloads/runtimes
RUNTIME_BUILDS  := $(WORKLOADS)/runtimes

GO_FORMS          := plain stripped pie external
GO_FLAGS_stripped := -ldflags='-s -w'
GO_FLAGS_pie      := -ldflags='-s -w' -buildmode=pie
GO_FLAGS_external := -ldflags='-s -w -linkmode=external' -buildmode=pie
GO_ENV             = env -u GOROOT -u GOFLAGS CC='$(CC)' CGO_ENABLED=1 GOTOOLCHAIN=local

# $(call go-workloads,NAME,PROGRAM). Without the program, its tests say that it is missing.
define go-workloads
ifneq ($(wildcard $(2)),)
ALL_WORKLOADS += $(addprefix $(RUNTIME_BUILDS)/go-$(1)-,$(GO_FORMS) library.so incident)

$(RUNTIME_BUILDS)/go-$(1)-library.so: $(RUNTIME_SOURCES)/library.go
	$$(GO_ENV) $(2) build -ldflags='-s -w' -buildmode=c-shared -o $$@ $$<

$(RUNTIME_BUILDS)/go-$(1)-incident: $(RUNTIME_SOURCES)/incident.go
	$$(GO_ENV) $(2) build -o $$@ $$<

$(RUNTIME_BUILDS)/go-$(1)-%: $(RUNTIME_SOURCES)/driven.go
	$$(GO_ENV) $(2) build $$(GO_FLAGS_$$*) -o $$@ $$<
endif
endef

$(eval $(call go-workloads,debian,/usr/bin/go))
$(eval $(call go-workloads,newest,$(GCTRACE_RUNTIMES)/go/bin/go))

LIBPYTHON     := $(firstword $(wildcard /usr/lib/$(MACHINE)/libpython3.*.so.1.0))
ALL_WORKLOADS += $(if $(LIBPYTHON),$(RUNTIME_BUILDS)/embedded)

$(RUNTIME_BUILDS)/embedded: $(RUNTIME_SOURCES)/embedded.c
	@mkdir -p $(@D)
	$(CC) $(WARNINGS) $(ERRORS) $< $(LIBPYTHON) -o $@

# The C# compiler is a program for .NET 8, and what it builds runs on the later versions too.
DOTNET_SOURCES := tests/workloads/dotnet
DOTNET_BUILDS  := $(WORKLOADS)/dotnet
DOTNET_SDK     := $(GCTRACE_RUNTIMES)/dotnet-sdk/lib/dotnet
CSC_DLL        := $(firstword $(wildcard $(DOTNET_SDK)/sdk/*/Roslyn/bincore/csc.dll))
CSC             = DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 \
	$(GCTRACE_RUNTIMES)/dotnet-8/lib/dotnet/dotnet $(CSC_DLL) -nologo -optimize -warnaserror
HOST_MODEL      = $(wildcard $(DOTNET_SDK)/sdk/*/Microsoft.NET.HostModel.dll)
DOTNET_LIBRARY  = $(wildcard $(DOTNET_SDK)/packs/Microsoft.NETCore.App.Ref/*/ref/*/*.dll) $(HOST_MODEL)
ALL_WORKLOADS  += $(if $(CSC_DLL), \
	$(addprefix $(DOTNET_BUILDS)/,Driven.dll Incident.dll Publish.dll libdotnet-spin.so))

$(DOTNET_BUILDS)/%.dll: $(wildcard $(DOTNET_SOURCES)/*.cs) $(DOTNET_SOURCES)/runtimeconfig.json
	@mkdir -p $(@D)
	cp $(filter %.json,$^) $(@:.dll=.runtimeconfig.json)
	$(CSC) -nullable -unsafe $(DOTNET_LIBRARY:%=-r:%) -main:$* -out:$@ $(filter %.cs,$^)

$(DOTNET_BUILDS)/Publish.dll: | $(DOTNET_BUILDS)/Microsoft.NET.HostModel.dll
$(DOTNET_BUILDS)/Microsoft.NET.HostModel.dll:
	@mkdir -p $(@D)
	ln -sf $(HOST_MODEL) $@

$(DOTNET_BUILDS)/libdotnet-spin.so: $(DOTNET_SOURCES)/spin.c
	@mkdir -p $(@D)
	$(CC) $(WARNINGS) $(ERRORS) -O2 -shared -fPIC $< -o $@
