# `make cross-arm64` compiles and links everything for arm64, in build/arm64. It runs none of it.

CROSS_DEBS := gcc-aarch64-linux-gnu libc6-dev-arm64-cross
ARM64      := $(abspath $(BUILD)/arm64)
ARM64_LIBS := libbpf-dev libelf-dev libelf1 zlib1g-dev zlib1g libjansson-dev libjansson4 \
	libglib2.0-dev libglib2.0-0 libyajl-dev libyajl2
# Package lists of its own, so that the machine needs no second architecture.
ARM64_APT  := apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 \
	-o APT::Sandbox::User=root -o Dir::State::Lists=$(ARM64)/lists -o Dir::Cache=$(ARM64)/cache \
	-o Dir::State::Status=/dev/null

.PHONY: cross-arm64

$(ARM64)/root/unpacked:
	mkdir -p $(ARM64)/lists/partial $(ARM64)/cache $(@D)
	cd $(ARM64)/cache && $(ARM64_APT) update && $(ARM64_APT) download $(ARM64_LIBS)
	for deb in $(ARM64)/cache/*.deb; do dpkg-deb -x $$deb $(@D); done
	cp -a --remove-destination $(@D)/lib/aarch64-linux-gnu/. $(@D)/usr/lib/aarch64-linux-gnu
	ln -sf libz.so.1 $(@D)/usr/lib/aarch64-linux-gnu/libz.so
	touch $@

# Debian's headers of these libraries are the same on both, so only the linker looks elsewhere.
cross-arm64:
	$(call install-debs,$(DEBS) $(CROSS_DEBS))
	@$(MAKE) $(SUBMAKE_FLAGS) $(ARM64)/root/unpacked
	@$(MAKE) $(SUBMAKE_FLAGS) all BUILD=$(BUILD)/arm64 CC=aarch64-linux-gnu-gcc \
		CFLAGS='-O2 -idirafter /usr/include/$(MACHINE)' \
		LDFLAGS='-L$(ARM64)/root/usr/lib/aarch64-linux-gnu -Wl,--allow-shlib-undefined'
