/* What is read out of arm64 code: the shapes that give an answer, and near ones that must not. */
#include "arch/branches.h"

/* The assembler makes the code, which is never run. */
#define CODE(text)                                                                                 \
	({                                                                                         \
		const uint8_t *first, *end;                                                        \
                                                                                                   \
		__asm__("adr %0, 8f; adr %1, 9f; b 9f\n8: " text "\n9:" : "=r"(first), "=r"(end)); \
		(struct code){ (uintptr_t)first, first, (size_t)(end - first) };                   \
	})

#define PAGE "adrp x1, variables;"
#define ADDRESS PAGE "add x1, x1, :lo12:variables;"
#define STORE "adrp x27, variables; str x0, [x27, :lo12:variables + 8];"
/* casal x2, x0, [x3], which Capstone 4 does not know */
#define NEW_ATOMIC ".inst 0xc8e2fc60;"

uint64_t variables[2];

static bool is_copy(struct code code)
{
	uint64_t from, to;

	if (!cpu.first_copy(&code, &from, &to))
		return false;
	g_assert_cmphex(from, ==, (uintptr_t)&variables[0]);
	g_assert_cmphex(to, ==, (uintptr_t)&variables[1]);
	return true;
}

static void a_copy_is_of_one_whole_word_and_comes_before_any_call(void)
{
	g_assert_true(is_copy(CODE(ADDRESS "ldar x0, [x1];" STORE)));
	g_assert_true(is_copy(CODE(PAGE "ldr x0, [x1, :lo12:variables];" STORE)));
	g_assert_false(is_copy(CODE("bl 9f;" ADDRESS "ldr x0, [x1];" STORE)));
	g_assert_false(is_copy(CODE(ADDRESS "ldr w0, [x1];" STORE)));
	g_assert_false(is_copy(CODE(ADDRESS "ldr x0, [x1, x2];" STORE)));
	g_assert_false(is_copy(CODE(ADDRESS "ldr x0, [x1]; mov w0, #1;" STORE)));
	g_assert_false(is_copy(CODE(ADDRESS "ldr x0, [x1]; ldp x2, x0, [sp];" STORE)));
	g_assert_false(is_copy(CODE(ADDRESS "ldr x2, [x1], #8; ldr x0, [x1];" STORE)));
	g_assert_false(is_copy(CODE(ADDRESS "ldr x0, [x1];" NEW_ATOMIC STORE)));
	g_assert_false(is_copy(CODE(ADDRESS "mov x0, x1;" STORE)));
}

static bool takes_address(struct code code)
{
	return cpu.takes_address(&code, (uintptr_t)variables);
}

static void an_address_is_a_page_and_an_offset_in_one_register(void)
{
	g_assert_true(takes_address(CODE("bl 9f;" ADDRESS)));
	g_assert_false(takes_address(CODE(PAGE "add x1, x1, :lo12:variables + 8")));
	g_assert_false(takes_address(CODE(PAGE "add x1, x2, :lo12:variables")));
	g_assert_false(takes_address(CODE(PAGE "bl 9f; add x1, x1, :lo12:variables")));
}

static int64_t returned(struct code code)
{
	return cpu.returned_constant(&code);
}

static void a_constant_is_not_taken_from_the_next_function(void)
{
	g_assert_cmpint(returned(CODE("hint #34; mov w0, #37; ret")), ==, 37); /* bti c */
	g_assert_cmpint(returned(CODE("mov w0, wzr; ret; mov w0, #5")), ==, 0);
	g_assert_cmpint(returned(CODE("ldr w0, [x0]; ret; mov w0, #5")), ==, -1);
	g_assert_cmpint(returned(CODE("b 9f; mov w0, #5")), ==, -1);
}

static void calls_and_jumps_are_found_past_unknown_instructions(void)
{
	struct code code = CODE("bl 9f; b.eq 9f; cbz x0, 9f;" NEW_ATOMIC "bl 8b; b 9f");
	g_autoptr(GArray) sites = branches_to(&code, code.address + code.size);

	g_assert_cmpuint(sites->len, ==, 2);
	g_assert_cmphex(g_array_index(sites, uint64_t, 0), ==, code.address);
	g_assert_cmphex(g_array_index(sites, uint64_t, 1), ==, code.address + code.size - 4);
}

static bool harms(struct code code)
{
	return cpu.harms_if_probed(code.bytes);
}

static void only_a_load_relative_to_the_pc_is_kept_from_probes(void)
{
	g_assert_true(harms(CODE("ldr x0, 9f")));
	g_assert_true(harms(CODE("ldrsw x0, 9f")));
	g_assert_true(harms(CODE("ldr d0, 9f")));
	g_assert_false(harms(CODE("ldr x16, [x28, #16]")));
	g_assert_false(harms(CODE(PAGE)));
	g_assert_false(harms(CODE("bl 9f")));
}

int main(void)
{
	a_copy_is_of_one_whole_word_and_comes_before_any_call();
	an_address_is_a_page_and_an_offset_in_one_register();
	a_constant_is_not_taken_from_the_next_function();
	calls_and_jumps_are_found_past_unknown_instructions();
	only_a_load_relative_to_the_pc_is_kept_from_probes();
	return 0;
}
