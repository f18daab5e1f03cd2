# `gctrace report` reads with YAJL, which builds no tree and is several times as fast as Jansson.

DEBS      += libyajl-dev
LIBRARIES += yajl
TEST_DEBS += chromium
BENCH_DEBS += time

# page.c embeds these, which the compiler's own dependency lists do not show.
$(addsuffix /user/output/report/page.o,$(BUILD) $(BUILD)/tests/unit/sanitized): \
	$(addprefix user/output/report/page.,html css js)
