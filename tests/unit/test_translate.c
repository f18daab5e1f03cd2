/* libgctranslate. The end-to-end tests compare its JVMTI names with each installed jvmti.h. */
#include "support.h"

#include <gctrace/translate.h>
#include <string.h>

typedef int (*translator)(char *buffer, size_t size, uint64_t value);

static const translator tables[] = {
	gctranslate_collection_kind,
	gctranslate_delay,
	gctranslate_delay_words,
	gctranslate_evacuation_field,
	gctranslate_concurrent_status,
	gctranslate_jit_result,
	gctranslate_jit_role,
	gctranslate_jvmti_event,
	gctranslate_jvmti_error,
	gctranslate_jvmti_phase,
	gctranslate_jvmti_root_kind,
	gctranslate_jvmti_ref_kind,
	gctranslate_jvmti_heap_ref_kind,
};

static void expect(translator translate, uint64_t value, const char *expected)
{
	char text[GCTRANSLATE_MAX];

	assert_int_equal(translate(text, sizeof(text), value), strlen(expected));
	assert_string_equal(text, expected);
}

static void thread_states_are_flags_in_a_fixed_order(void **state G_GNUC_UNUSED)
{
	expect(gctranslate_jvmti_thread_state, 0x291, "ALIVE WAITING WAITING_INDEFINITELY PARKED");
	expect(gctranslate_jvmti_thread_state, 0, "NEW");
	expect(gctranslate_jvmti_thread_state, 0x8, "0x8");
	expect(gctranslate_jvmti_thread_state, 0x10000005, "ALIVE RUNNABLE 0x10000000");
	expect(gctranslate_jvmti_thread_state, UINT64_MAX,
	       "ALIVE TERMINATED RUNNABLE WAITING WAITING_INDEFINITELY WAITING_WITH_TIMEOUT "
	       "SLEEPING IN_OBJECT_WAIT PARKED BLOCKED_ON_MONITOR_ENTER SUSPENDED INTERRUPTED "
	       "IN_NATIVE 0xffffffffff8ff808");
}

static void every_concurrent_status_has_its_name(void **state G_GNUC_UNUSED)
{
	static const char *const names[] = {
		"unknown (0)",	 "off",		 "init running",
		"init complete", "root tracing", [28] = "trace only",
		"clean trace",	 "exhausted",	 "final collection",
		"unknown (32)",
	};

	for (unsigned int i = 0; i < G_N_ELEMENTS(names); i++) {
		g_autofree char *step = g_strdup_printf("root tracing + %u", i - 4);

		expect(gctranslate_concurrent_status, i, names[i] ? names[i] : step);
	}
}

static void compilations_have_results_and_roles(void **state G_GNUC_UNUSED)
{
	expect(gctranslate_jit_result, 0, "success");
	expect(gctranslate_jit_result, 1, "failure");
	expect(gctranslate_jit_result, 2, "unknown (2)");
	expect(gctranslate_jit_role, 0, "unknown (0)");
	expect(gctranslate_jit_role, 1, "generate");
	expect(gctranslate_jit_role, 2, "use");
}

static void units_keep_three_digits(void **state G_GNUC_UNUSED)
{
	expect(gctranslate_duration, 999, "999ns");
	expect(gctranslate_duration, 46200, "46.2us");
	expect(gctranslate_duration, 999999, "1.00ms");
	expect(gctranslate_duration, 2710000000, "2.71s");
	expect(gctranslate_time_span, 119000000000, "119s");
	expect(gctranslate_time_span, 119500000000, "2m00s");
	expect(gctranslate_time_span, 3599600000000, "1h00m");
	expect(gctranslate_time_span, 7500000000000, "2h05m");
	expect(gctranslate_time_span, 273600000000000, "3d04h");
	expect(gctranslate_share, 0, "0%");
	expect(gctranslate_share, 49, "<0.01%");
	expect(gctranslate_share, 18300, "1.83%");
	expect(gctranslate_share, 2400000, "240%");
	expect(gctranslate_size, 1536, "1.50K");
	expect(gctranslate_size, UINT64_MAX, "16.0E");
}

static void other_values_are_unknown_in_all_64_bits(void **state G_GNUC_UNUSED)
{
	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
		expect(tables[i], 117, "unknown (117)");
		expect(tables[i], (1ULL << 32) + 1, "unknown (4294967297)");
		expect(tables[i], UINT64_MAX, "unknown (18446744073709551615)");
	}
}

static void expect_like_snprintf(translator translate, uint64_t value)
{
	char whole[GCTRANSLATE_MAX];
	size_t length = translate(whole, sizeof(whole), value);

	assert_in_range(length, 1, GCTRANSLATE_MAX - 1);
	assert_int_equal(translate(NULL, 0, value), length);
	for (size_t size = 0; size <= length + 1; size++) {
		char fenced[GCTRANSLATE_MAX + 2];

		memset(fenced, '#', sizeof(fenced));
		assert_int_equal(translate(fenced + 1, size, value), length);
		assert_true(fenced[0] == '#' && fenced[size + 1] == '#');
		if (size)
			assert_true(!fenced[size] && !memcmp(fenced + 1, whole, size - 1));
	}
}

static void a_buffer_of_any_size_is_safe(void **state G_GNUC_UNUSED)
{
	for (uint64_t value = UINT64_MAX; value != 120; value++) {
		for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
			expect_like_snprintf(tables[i], value);
		expect_like_snprintf(gctranslate_jvmti_thread_state, value);
		expect_like_snprintf(gctranslate_duration, value);
		expect_like_snprintf(gctranslate_time_span, value);
		expect_like_snprintf(gctranslate_share, value);
		expect_like_snprintf(gctranslate_size, value);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(thread_states_are_flags_in_a_fixed_order),
		cmocka_unit_test(every_concurrent_status_has_its_name),
		cmocka_unit_test(compilations_have_results_and_roles),
		cmocka_unit_test(units_keep_three_digits),
		cmocka_unit_test(other_values_are_unknown_in_all_64_bits),
		cmocka_unit_test(a_buffer_of_any_size_is_safe),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
