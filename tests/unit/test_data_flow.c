/* Offsets and addresses from x86-64 code: the shapes that give them, and near ones that must not.
 */
#include "arch/cpu.h"
#include "support.h"

#define ENTRY 0x1000
#define CODE(text) (&(struct code){ ENTRY, (const uint8_t *)(text), sizeof(text) - 1 })

#define RET "\xc3"
#define CALL "\xe8\x00\x01\x00\x00"
#define JUMP_IF_ZERO "\x74\x00"
#define CLEAR_AL "\x30\xc0"			      /* xor %al,%al */
#define LOAD_GLOBAL "\x48\x8b\x05\x00\x10\x00\x00"    /* mov 0x1000(%rip),%rax */
#define STORE_GLOBAL "\x48\x89\x05\x00\x20\x00\x00"   /* mov %rax,0x2000(%rip) */
#define STORE_HALF_GLOBAL "\x89\x05\x00\x20\x00\x00"  /* mov %eax,0x2000(%rip) */
#define GLOBAL_ADDRESS "\x48\x8d\x05\x00\x10\x00\x00" /* lea 0x1000(%rip),%rax */
#define KEEP_THIS "\x48\x89\xfb"		      /* mov %rdi,%rbx */
#define PASS_MEMBER "\x48\x8b\x7b\x08"		      /* mov 8(%rbx),%rdi */
#define STORE_MEMBER "\x48\x89\x43\x40"		      /* mov %rax,0x40(%rbx) */
#define STORE_THROUGH_RDI "\x48\x89\x47\x40"	      /* mov %rax,0x40(%rdi) */
#define LOAD_FACTOR "\x48\x8b\x47\x30"		      /* mov 0x30(%rdi),%rax */
#define TRIPLE "\x48\x8d\x04\x40"		      /* lea (%rax,%rax,2),%rax */
#define MULTIPLY "\x48\x0f\xaf\x47\x30"		      /* imul 0x30(%rdi),%rax */
#define ADD_MEMBER "\x48\x03\x47\x48"		      /* add 0x48(%rdi),%rax */
#define LOAD_POINTER "\x48\x8b\x57\x50"		      /* mov 0x50(%rdi),%rdx */
#define ADD_THROUGH_POINTER "\x48\x03\x42\x18"	      /* add 0x18(%rdx),%rax */

static void require_x86_64(void)
{
	if (cpu.elf_machine != EM_X86_64)
		skip();
}

static void a_copy_is_of_one_whole_word_and_comes_before_any_call(void **state G_GNUC_UNUSED)
{
	uint64_t from, to;

	require_x86_64();
	assert_true(cpu.first_copy(CODE(LOAD_GLOBAL STORE_GLOBAL CALL), &from, &to));
	assert_int_equal(from, ENTRY + 7 + 0x1000);
	assert_int_equal(to, ENTRY + 14 + 0x2000);
	assert_false(cpu.first_copy(CODE(CALL LOAD_GLOBAL STORE_GLOBAL), &from, &to));
	assert_false(cpu.first_copy(CODE(LOAD_GLOBAL CLEAR_AL STORE_GLOBAL), &from, &to));
	assert_false(cpu.first_copy(CODE(LOAD_GLOBAL STORE_HALF_GLOBAL), &from, &to));
	assert_false(cpu.first_copy(CODE(GLOBAL_ADDRESS STORE_GLOBAL), &from, &to));
}

static void an_address_is_taken_only_by_a_whole_instruction(void **state G_GNUC_UNUSED)
{
	require_x86_64();
	assert_true(cpu.takes_address(CODE(GLOBAL_ADDRESS RET), ENTRY + 7 + 0x1000));
	assert_false(cpu.takes_address(CODE(GLOBAL_ADDRESS RET), ENTRY + 7 + 0x1008));
	assert_false(cpu.takes_address(CODE(LOAD_GLOBAL RET), ENTRY + 7 + 0x1000));
	/* The same bytes, as the constant of a movabs. */
	assert_false(cpu.takes_address(CODE("\x48\xb8" GLOBAL_ADDRESS "\x00"), ENTRY + 9 + 0x1000));
}

static void a_result_is_followed_from_its_call_to_its_member(void **state G_GNUC_UNUSED)
{
	struct stored_result found[2];

	require_x86_64();
	assert_int_equal(
		cpu.stored_results(CODE(KEEP_THIS PASS_MEMBER CALL STORE_MEMBER), found, 2), 1);
	assert_int_equal(found[0].object_offset, 8);
	assert_int_equal(found[0].result_offset, 0x40);
	assert_false(cpu.stored_results(CODE(PASS_MEMBER CALL STORE_MEMBER), found, 2));
	assert_false(cpu.stored_results(CODE(KEEP_THIS CALL STORE_MEMBER), found, 2));
	assert_false(cpu.stored_results(CODE(KEEP_THIS PASS_MEMBER CALL CLEAR_AL STORE_MEMBER),
					found, 2));
	assert_false(
		cpu.stored_results(CODE(KEEP_THIS PASS_MEMBER CALL STORE_THROUGH_RDI), found, 2));
}

static void the_added_member_is_the_one_that_is_not_multiplied(void **state G_GNUC_UNUSED)
{
	struct load_chain chain;

	require_x86_64();
	assert_true(cpu.added_member(CODE(LOAD_FACTOR TRIPLE ADD_MEMBER RET), &chain));
	assert_int_equal(chain.count, 1);
	assert_int_equal(chain.offsets[0], 0x48);
	assert_true(cpu.added_member(CODE(LOAD_POINTER MULTIPLY ADD_THROUGH_POINTER RET), &chain));
	assert_int_equal(chain.count, 2);
	assert_int_equal(chain.offsets[0], 0x50);
	assert_int_equal(chain.offsets[1], 0x18);
	assert_false(cpu.added_member(CODE(LOAD_FACTOR ADD_MEMBER RET), &chain));
	assert_false(cpu.added_member(CODE(MULTIPLY ADD_MEMBER ADD_MEMBER RET), &chain));
	assert_false(cpu.added_member(CODE(MULTIPLY JUMP_IF_ZERO ADD_MEMBER RET), &chain));
	assert_false(cpu.added_member(CODE(MULTIPLY ADD_MEMBER), &chain));
}

/* Each copy is exactly as long as it claims, so that the sanitizer sees any stray read. */
static void no_changed_byte_leads_outside(void **state G_GNUC_UNUSED)
{
	static const char whole[] =
		KEEP_THIS MULTIPLY LOAD_GLOBAL PASS_MEMBER CALL STORE_MEMBER RET;
	struct stored_result result;
	struct load_chain chain;
	uint64_t from, to;

	require_x86_64();
	for (size_t at = 0; at < sizeof(whole); at++) {
		g_autofree uint8_t *changed = g_memdup2(whole, sizeof(whole));
		struct code code = { ENTRY, changed, sizeof(whole) };

		for (unsigned int value = 0; value <= UINT8_MAX; value++) {
			changed[at] = value;
			cpu.first_copy(&code, &from, &to);
			cpu.takes_address(&code, ENTRY);
			cpu.added_member(&code, &chain);
			assert_in_range(cpu.stored_results(&code, &result, 1), 0, 1);
		}
	}
}

#define SET_FLAG "\xc6\x05\x00\x30\x00\x00\x01"	     /* movb $1,0x3000(%rip) */
#define ADD_TO_GLOBAL "\x48\x01\x05\x00\x20\x00\x00" /* add %rax,0x2000(%rip) */
#define VIRTUAL_CALL "\xff\x90\x68\x01\x00\x00"	     /* call *0x168(%rax) */

static void each_xref_has_its_kind_target_and_size(void **state G_GNUC_UNUSED)
{
	static const struct xref expected[] = {
		{ XREF_READ, ENTRY + 7 + 0x1000, ENTRY, 8 },
		{ XREF_WRITE, ENTRY + 14 + 0x2000, ENTRY + 7, 8 },
		{ XREF_WRITE, ENTRY + 21 + 0x3000, ENTRY + 14, 1 },
		{ XREF_ADDRESS, ENTRY + 28 + 0x1000, ENTRY + 21, 0 },
		{ XREF_JUMP, ENTRY + 34, ENTRY + 32, 0 },
		{ XREF_CALL, ENTRY + 39 + 0x100, ENTRY + 34, 0 },
		{ XREF_VIRTUAL_CALL, 0x168, ENTRY + 39, 0 },
		{ XREF_JUMP, 0, ENTRY + 45, 0 },
	};
	g_autoptr(GArray) xrefs = g_array_new(FALSE, FALSE, sizeof(struct xref));

	require_x86_64();
	assert_true(cpu.list_xrefs(CODE(LOAD_GLOBAL ADD_TO_GLOBAL SET_FLAG GLOBAL_ADDRESS
						PASS_MEMBER JUMP_IF_ZERO CALL VIRTUAL_CALL RET),
				   xrefs));
	assert_int_equal(xrefs->len, G_N_ELEMENTS(expected));
	for (guint i = 0; i < xrefs->len; i++) {
		const struct xref *xref = &g_array_index(xrefs, struct xref, i);

		assert_int_equal(xref->kind, expected[i].kind);
		assert_int_equal(xref->target, expected[i].target);
		assert_int_equal(xref->from, expected[i].from);
		assert_int_equal(xref->size, expected[i].size);
	}
	assert_false(cpu.list_xrefs(CODE(LOAD_GLOBAL "\x48\x8b"), xrefs));
}

static void a_search_for_an_xref_finds_its_operand(void **state G_GNUC_UNUSED)
{
	const struct code *code = CODE(LOAD_GLOBAL VIRTUAL_CALL CALL);
	const struct xref call = { .kind = XREF_CALL, .target = ENTRY + 18 + 0x100 };
	const struct xref virtual_call = { .kind = XREF_VIRTUAL_CALL, .target = 0x168 };

	require_x86_64();
	assert_int_equal(cpu.seek_xref(code, 0, &call), 14);
	assert_int_equal(cpu.seek_xref(code, 14, &call), 14);
	assert_int_equal(cpu.seek_xref(code, 15, &call), code->size);
	assert_int_equal(cpu.seek_xref(code, 0, &virtual_call), 9);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_copy_is_of_one_whole_word_and_comes_before_any_call),
		cmocka_unit_test(an_address_is_taken_only_by_a_whole_instruction),
		cmocka_unit_test(a_result_is_followed_from_its_call_to_its_member),
		cmocka_unit_test(the_added_member_is_the_one_that_is_not_multiplied),
		cmocka_unit_test(no_changed_byte_leads_outside),
		cmocka_unit_test(each_xref_has_its_kind_target_and_size),
		cmocka_unit_test(a_search_for_an_xref_finds_its_operand),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
