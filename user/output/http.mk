# Only the header is needed to build; `gctrace serve` loads the library when it starts.

DEBS      += libmicrohttpd-dev
TEST_DEBS += systemd

# The tests' Prometheus is only unpacked, since installing it would start a server on every interface.
TEST_PRODUCTS += $(BUILD)/prometheus/usr/bin/promtool

$(BUILD)/prometheus/usr/bin/promtool:
	mkdir -p $(BUILD)/prometheus
	cd $(BUILD)/prometheus && apt-get download -qq -o APT::Sandbox::User=root prometheus && \
		dpkg-deb -x prometheus_*.deb . && rm prometheus_*.deb
