# ARCH=arm64 builds any product or package for that CPU, in build/arm64. Debian's libraries for it
# are unpacked there, so the machine needs no second architecture in dpkg.

debian-arch = $(patsubst x86_64,amd64,$(patsubst aarch64,arm64,$(1)))

OWN_ARCH      := $(call debian-arch,$(shell uname -m))
DEB_ARCH      := $(call debian-arch,$(or $(ARCH),$(OWN_ARCH)))
TRIPLET_amd64 := x86_64-linux-gnu
TRIPLET_arm64 := aarch64-linux-gnu

# $(call cross-debs,ARCH) are the packages of the compiler for it.
cross-debs = gcc-$(subst _,-,$(TRIPLET_$(1))) libc6-dev-$(1)-cross debian-archive-keyring

ifneq ($(DEB_ARCH),$(OWN_ARCH))
TRIPLET := $(or $(TRIPLET_$(DEB_ARCH)),$(error ARCH must be amd64 or arm64, and "$(ARCH)" is not))
BUILD   ?= build/$(DEB_ARCH)
SYSROOT := $(abspath $(BUILD)/sysroot)
# -B puts Debian's own libc, which has its security updates, before the cross-compiler's copy.
CC         := $(TRIPLET)-gcc --sysroot=$(SYSROOT) -B$(SYSROOT)/usr/lib/$(TRIPLET)
STRIP      := $(TRIPLET)-strip
PKG_CONFIG := PKG_CONFIG_PATH= PKG_CONFIG_SYSROOT_DIR=$(SYSROOT) \
	PKG_CONFIG_LIBDIR=$(SYSROOT)/usr/lib/$(TRIPLET)/pkgconfig:$(SYSROOT)/usr/share/pkgconfig pkg-config
COMPILER_DEBS := $(call cross-debs,$(DEB_ARCH))

# As an included file it is made before anything else, and make then starts again.
ifneq ($(filter-out clean deps uninstall,$(or $(MAKECMDGOALS),all)),)
include $(SYSROOT)/ready.mk
endif

# A link to an absolute path would lead out of the folder.
$(SYSROOT)/ready.mk: user/packaging/debian-root.sh
	$(call install-debs,$(COMPILER_DEBS))
	rm -rf $(@D)
	user/packaging/debian-root.sh "$$(. /etc/os-release && echo "$$VERSION_CODENAME")" \
		$(DEB_ARCH) $(@D) $(LIBRARY_DEBS)
	find $(@D)/usr/lib/$(TRIPLET) -lname '/*' -exec sh -c \
		'for link; do ln -sfnr "$$0$$(readlink "$$link")" "$$link"; done' $(@D) {} +
	touch $@
endif
