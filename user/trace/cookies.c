#include "trace/cookies.h"

#include "base/file.h"

#include <bpf/bpf.h>

#define LICENSE "Dual BSD/GPL"

/* clang-format off */
#define MOVE(to, from) { .code = BPF_ALU64 | BPF_MOV | BPF_X, .dst_reg = (to), .src_reg = (from) }
#define SET(to, value) { .code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = (to), .imm = (value) }
#define SET_WIDE(to, kind, value) \
	{ .code = BPF_LD | BPF_DW, .dst_reg = (to), .src_reg = (kind), .imm = (int32_t)(value) }, \
	{ .imm = (int32_t)((uint64_t)(value) >> 32) }
#define CALL(helper) { .code = BPF_JMP | BPF_CALL, .imm = (helper) }
#define EXIT { .code = BPF_JMP | BPF_EXIT }
/* clang-format on */

struct cookies {
	GPtrArray *programs;
	int jump_table; /* has them at the same indices */
	int current_cookie;
};

/*
 * libbpf too asks the kernel, with a program that only calls for its cookie. If refused, it would
 * tell USDT sites apart by their addresses, which other processes share. So through the linker's
 * --wrap it is told yes, and usdt_sites.c takes over the cookies that it then hands out.
 */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__typeof__(bpf_prog_load) __real_bpf_prog_load;
int __wrap_bpf_prog_load(enum bpf_prog_type type, const char *name, const char *license,
			 const struct bpf_insn *program, size_t length, void *options);

int __wrap_bpf_prog_load(enum bpf_prog_type type, const char *name, const char *license,
			 const struct bpf_insn *program, size_t length, void *options)
{
	const struct bpf_insn return_zero[] = { SET(BPF_REG_0, 0), EXIT };
	bool asks = length == G_N_ELEMENTS(return_zero) && program->code == (BPF_JMP | BPF_CALL) &&
		    program->imm == BPF_FUNC_get_attach_cookie;

	return __real_bpf_prog_load(type, name, license, asks ? return_zero : program, length,
				    options);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

bool cookies_work(void)
{
	const struct bpf_insn program[] = { CALL(BPF_FUNC_get_attach_cookie), SET(BPF_REG_0, 0),
					    EXIT };
	scoped_fd fd = bpf_prog_load(BPF_PROG_TYPE_KPROBE, NULL, LICENSE, program,
				     G_N_ELEMENTS(program), NULL);

	return fd >= 0;
}

static bool fill_jump_table(struct cookies *cookies)
{
	const uint32_t word = sizeof(uint32_t);

	cookies->jump_table = bpf_map_create(BPF_MAP_TYPE_PROG_ARRAY, "jump_table", word, word,
					     MAX(cookies->programs->len, 1), NULL);
	for (uint32_t i = 0; cookies->jump_table >= 0 && i < cookies->programs->len; i++) {
		int fd = bpf_program__fd(cookies->programs->pdata[i]);

		if (bpf_map_update_elem(cookies->jump_table, &i, &fd, BPF_ANY) != 0)
			return false;
	}
	return cookies->jump_table >= 0;
}

struct cookies *cookies_new(const struct bpf_object *object)
{
	struct cookies *cookies = g_new(struct cookies, 1);
	struct bpf_program *program;

	cookies->current_cookie = bpf_object__find_map_fd_by_name(object, "current_cookie");
	cookies->programs = g_ptr_array_new();
	bpf_object__for_each_program (program, object)
		if (bpf_program__type(program) == BPF_PROG_TYPE_KPROBE &&
		    bpf_program__autoload(program))
			g_ptr_array_add(cookies->programs, program);
	if (fill_jump_table(cookies))
		return cookies;
	cookies_free(cookies);
	return NULL;
}

void cookies_free(struct cookies *cookies)
{
	file_close(&cookies->jump_table);
	g_ptr_array_unref(cookies->programs);
	g_free(cookies);
}

/* The descriptor of a program that runs `program` with that cookie; negative with errno set. */
static int bind_cookie(const struct cookies *cookies, const struct bpf_program *program,
		       uint64_t cookie)
{
	guint index = 0;
	gboolean is_loaded = g_ptr_array_find(cookies->programs, program, &index);
	const struct bpf_insn bound[] = {
		MOVE(BPF_REG_6, BPF_REG_1),
		/* value = bpf_map_lookup_elem(&current_cookie, &(__u32){ 0 }); */
		{ .code = BPF_ST | BPF_MEM | BPF_W, .dst_reg = BPF_REG_10, .off = -4 },
		MOVE(BPF_REG_2, BPF_REG_10),
		{ .code = BPF_ALU64 | BPF_ADD, .dst_reg = BPF_REG_2, .imm = -4 },
		SET_WIDE(BPF_REG_1, BPF_PSEUDO_MAP_FD, cookies->current_cookie),
		CALL(BPF_FUNC_map_lookup_elem),
		/* if (value) *value = cookie; */
		SET_WIDE(BPF_REG_1, 0, cookie),
		{ .code = BPF_JMP | BPF_JEQ, .dst_reg = BPF_REG_0, .off = 1 },
		{ .code = BPF_STX | BPF_MEM | BPF_DW, .dst_reg = BPF_REG_0, .src_reg = BPF_REG_1 },
		/* bpf_tail_call(ctx, &jump_table, index); */
		MOVE(BPF_REG_1, BPF_REG_6),
		SET_WIDE(BPF_REG_2, BPF_PSEUDO_MAP_FD, cookies->jump_table),
		SET(BPF_REG_3, (int32_t)index),
		CALL(BPF_FUNC_tail_call),
		SET(BPF_REG_0, 0),
		EXIT,
	};

	g_assert(is_loaded);
	return bpf_prog_load(BPF_PROG_TYPE_KPROBE, "gctrace_cookie", LICENSE, bound,
			     G_N_ELEMENTS(bound), NULL);
}

bool cookies_attach(const struct cookies *cookies, const struct bpf_program *program,
		    const struct uprobe_sites *sites, GArray *fds)
{
	for (uint32_t i = 0; i < sites->count; i++) {
		scoped_fd bound = bind_cookie(cookies, program, sites->cookies[i]);
		int event = bound < 0 ? -1 : uprobe_perf_attach(bound, sites, i);

		if (event < 0)
			return false;
		g_array_append_val(fds, event);
	}
	return true;
}
