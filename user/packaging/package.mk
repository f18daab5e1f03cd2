# `make install`, `make uninstall` and `make deb`.
#
# gctrace finds its library and its agent relative to itself, so bin/ and lib/ stay side by side.

PREFIX  ?= /usr/local
DEB_DIR ?= $(BUILD)
DEB_MAINTAINER ?= The gctrace authors <gctrace@gctrace.invalid>

MANUAL := $(patsubst docs/%,%,$(wildcard docs/*.md docs/deploy/*.* docs/images/*))

# SOURCE:DESTINATION, below the prefix.
INSTALL_PROGRAMS := $(BUILD)/gctrace:bin/gctrace
INSTALL_DATA := $(BUILD)/$(SONAME):lib/$(SONAME) \
	$(BUILD)/libgctrace-bdwgc.so:lib/libgctrace-bdwgc.so \
	$(BUILD)/libgctrace-jvmti.so:lib/gctrace/libgctrace-jvmti.so \
	$(foreach name,$(PUBLIC_HEADERS),$(name):$(name)) \
	$(foreach name,$(MANUAL),docs/$(name):share/doc/gctrace/$(name)) \
	LICENSE:share/doc/gctrace/copyright \
	docs/gctrace.8:share/man/man8/gctrace.8 \
	user/packaging/completion.sh:share/bash-completion/completions/gctrace
INSTALL_MADE    := lib/libgctranslate.so lib/pkgconfig/gctranslate.pc
OWN_DIRECTORIES := lib/gctrace include/gctrace share/doc/gctrace/deploy \
	share/doc/gctrace/images share/doc/gctrace

INTO = $(if $(filter /%,$(firstword $(PREFIX))),$(DESTDIR)$(PREFIX),$(error \
	PREFIX must be an absolute path, and "$(PREFIX)" is not))

# $(call install-each,MODE,PAIRS)
define install-each
for pair in $(2); do install -D -m $(1) "$${pair%%:*}" "$(INTO)/$${pair#*:}" || exit; done
endef

.PHONY: install uninstall deb

install: all
	@$(call install-each,755,$(INSTALL_PROGRAMS))
	@$(call install-each,644,$(INSTALL_DATA))
	@ln -sf $(SONAME) "$(INTO)/lib/libgctranslate.so"
	@$(call gctranslate-pc,$(PREFIX)/lib,$(PREFIX)/include) | \
		install -D -m 644 /dev/stdin "$(INTO)/lib/pkgconfig/gctranslate.pc"
	@echo "installed in $(INTO)"

uninstall:
	@for pair in $(INSTALL_PROGRAMS) $(INSTALL_DATA) $(INSTALL_MADE); do \
		rm -f "$(INTO)/$${pair#*:}" || exit; done
	@for name in $(OWN_DIRECTORIES); do [ ! -d "$(INTO)/$$name" ] || \
		rmdir --ignore-fail-on-non-empty "$(INTO)/$$name" || exit; done
	@echo "removed from $(INTO)"

deb: all
	$(call install-debs,binutils dpkg-dev)
	@stage=$$(mktemp -d) && trap 'rm -rf "$$stage"' EXIT && \
		$(MAKE) -s --no-print-directory install DESTDIR="$$stage/debian/gctrace" PREFIX=/usr \
			>/dev/null && \
		STRIP=$(STRIP) SYSROOT=$(SYSROOT) user/packaging/build-deb.sh "$$stage" "$(DEB_DIR)" \
			$(VERSION) "$(DEB_MAINTAINER)" $(DEB_ARCH)
