/* Go's table of functions, whole and damaged. */
#include "runtime/go/pclntab.h"
#include "support.h"

#define NAMES "main.main\0runtime.GC\0twice\0twice"

struct sample {
	uint32_t magic;
	uint8_t zero[2], instruction_size, pointer_size;
	uint64_t function_count, file_count, text_start;
	uint64_t names_at, units_at, files_at, values_at, functions_at;
	char names[40];
	uint32_t index[4][2], end, padding;
	uint32_t records[4][2];
};

static struct sample sample(void)
{
	const uint64_t functions_at = offsetof(struct sample, index);

	return (struct sample){
		.magic = 0xfffffff1,
		.instruction_size = 1,
		.pointer_size = 8,
		.function_count = 4,
		.names_at = offsetof(struct sample, names),
		.units_at = functions_at,
		.functions_at = functions_at,
		.names = NAMES,
		.index = { { 0, 40 }, { 0x40, 48 }, { 0x80, 56 }, { 0xc0, 64 } },
		.records = { { 0, 0 }, { 0x40, 10 }, { 0x80, 21 }, { 0xc0, 27 } },
	};
}

static void a_function_is_found_by_its_whole_name(void **state G_GNUC_UNUSED)
{
	struct sample bytes = sample();
	struct pclntab table;
	uint32_t entry = 0;

	assert_true(pclntab_parse(&bytes, sizeof(bytes), &table, NULL));
	assert_true(pclntab_find(&table, "runtime.GC", &entry));
	assert_int_equal(entry, 0x40);
	assert_false(pclntab_find(&table, "runtime.G", &entry));
	assert_false(pclntab_find(&table, "runtime.GCs", &entry));
	assert_false(pclntab_find(&table, "twice", &entry));
}

#define assert_refused(member, value, message)                                                     \
	do {                                                                                       \
		struct sample bytes = sample();                                                    \
		struct pclntab table;                                                              \
		struct error err;                                                                  \
                                                                                                   \
		bytes.member = (value);                                                            \
		assert_false(pclntab_parse(&bytes, sizeof(bytes), &table, &err));                  \
		assert_contains(err.text, message);                                                \
	} while (0)

static void each_kind_of_damage_is_named(void **state G_GNUC_UNUSED)
{
	assert_refused(magic, 0xfffffffa, "format (0xfffffffa)");
	assert_refused(pointer_size, 4, "does not know");
	assert_refused(function_count, PCLNTAB_MAX_FUNCTIONS + 1, "past the limit");
	assert_refused(function_count, 100, "a part is out of bounds");
	assert_refused(functions_at, UINT64_MAX, "a part is out of bounds");
	assert_refused(names_at, 200, "a part is out of bounds");
	assert_refused(index[1][1], 65, "a record is out of bounds");
	assert_refused(records[1][0], 0x41, "disagree");
	assert_refused(records[1][1], 40, "a name is out of bounds");
}

/* Each copy is exactly as long as it claims, so that the sanitizer sees any stray read. */
static void no_cut_or_changed_byte_leads_outside(void **state G_GNUC_UNUSED)
{
	const struct sample whole = sample();
	struct pclntab table;
	uint32_t entry;

	for (size_t at = 0; at < sizeof(whole); at++) {
		g_autofree uint8_t *cut = g_memdup2(&whole, at);
		g_autofree uint8_t *changed = g_memdup2(&whole, sizeof(whole));

		assert_false(pclntab_parse(cut, at, &table, NULL));
		for (unsigned int value = 0; value <= UINT8_MAX; value++) {
			changed[at] = value;
			if (pclntab_parse(changed, sizeof(whole), &table, NULL) &&
			    pclntab_find(&table, "runtime.GC", &entry))
				assert_true(entry <= 0xc0);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_function_is_found_by_its_whole_name),
		cmocka_unit_test(each_kind_of_damage_is_named),
		cmocka_unit_test(no_cut_or_changed_byte_leads_outside),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
