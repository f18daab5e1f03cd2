TEST_PRODUCTS += $(BUILD)/tests/bench/switches

$(BUILD)/tests/bench/switches: tests/bench/switches.c
	@mkdir -p $(@D)
	$(CC) $(USER_CFLAGS) $< -lbpf -o $@
