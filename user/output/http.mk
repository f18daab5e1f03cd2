# Only the header is needed to build; `gctrace serve` loads the library when it starts.

DEBS      += libmicrohttpd-dev
TEST_DEBS += prometheus systemd
