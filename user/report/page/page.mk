# The style and the script of `gctrace report --html`, which page.c embeds. The script is Chart.js
# and pako as Debian ships them, with their notices, and then the modules in web/.

ESBUILD        ?= esbuild
PAGE_LIBRARIES ?= $(addprefix /usr/share/javascript/,chart.js/chart.min.js pako/pako_inflate.min.js)
PAGE_SOURCES   := user/report/page/web
PAGE_BUILD     := $(BUILD)/user/report/page
BUNDLE          = $(ESBUILD) --bundle --minify --log-level=warning
PAGE_FILES     := $(PAGE_SOURCES)/page.html $(PAGE_BUILD)/bundle.css $(PAGE_BUILD)/bundle.js

USER_CPPFLAGS += -DPAGE_BUILD='"$(PAGE_BUILD)"'

$(PAGE_BUILD)/bundle.css: $(wildcard $(PAGE_SOURCES)/style/*.css)
	$(BUNDLE) $(PAGE_SOURCES)/style/main.css --outfile=$@

$(PAGE_BUILD)/bundle.js: $(shell find $(PAGE_SOURCES) -name '*.js') $(PAGE_LIBRARIES)
	@mkdir -p $(@D)
	sed -s '$$a\' $(PAGE_LIBRARIES) > $@
	$(BUNDLE) $(PAGE_SOURCES)/main.js >> $@

$(PAGE_LIBRARIES):
	$(error no $@; run `sudo make deps`)

$(PAGE_BUILD)/page.o: $(PAGE_FILES)
