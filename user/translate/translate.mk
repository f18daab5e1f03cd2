# build/gctranslate.pc describes the library where it was built.

PRODUCTS += $(BUILD)/gctranslate.pc

# $(call gctranslate-pc,LIBDIR,INCLUDEDIR) prints the file for a library in those directories.
gctranslate-pc = sed -e 's|@LIBDIR@|$(1)|' -e 's|@INCLUDEDIR@|$(2)|' -e 's|@VERSION@|$(VERSION)|' \
	user/translate/gctranslate.pc.in

$(BUILD)/gctranslate.pc: user/translate/gctranslate.pc.in Makefile
	@mkdir -p $(@D)
	$(call gctranslate-pc,$(abspath $(BUILD)),$(abspath include)) > $@
