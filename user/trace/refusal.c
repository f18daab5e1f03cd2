#include "trace/refusal.h"

#include "base/file.h"
#include "base/privileges.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <sys/resource.h>
#include <unistd.h>

/* Whether a program loads that calls the helper to read no bytes into its stack. */
static bool may_call(enum bpf_func_id helper)
{
	const struct bpf_insn program[] = {
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = BPF_REG_2 },
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = BPF_REG_3 },
		{ .code = BPF_ALU64 | BPF_MOV | BPF_X,
		  .dst_reg = BPF_REG_1,
		  .src_reg = BPF_REG_10 },
		{ .code = BPF_ALU64 | BPF_ADD, .dst_reg = BPF_REG_1, .imm = -8 },
		{ .code = BPF_ST | BPF_MEM | BPF_DW, .dst_reg = BPF_REG_10, .off = -8 },
		{ .code = BPF_JMP | BPF_CALL, .imm = (int32_t)helper },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	scoped_fd fd = bpf_prog_load(BPF_PROG_TYPE_KPROBE, NULL, "Dual BSD/GPL", program,
				     G_N_ELEMENTS(program), NULL);

	return fd >= 0;
}

/* These two helpers came together. Lockdown hides the second, as if the kernel were too old. */
static bool is_locked_down(void)
{
	return may_call(BPF_FUNC_probe_read_user) && !may_call(BPF_FUNC_probe_read_kernel);
}

/*
 * Before Linux 5.11, maps count as locked memory, and too much of it is EPERM as well. libbpf lifts
 * the limit if it may.
 */
static bool is_short_of_locked_memory(void)
{
	struct rlimit limit;

	return getrlimit(RLIMIT_MEMLOCK, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY &&
	       may_call(BPF_FUNC_probe_read_user);
}

bool refusal_explain(int error, bool why, struct error *err)
{
	if (is_locked_down())
		return fail(err,
			    "kernel lockdown forbids BPF programs to read the kernel's memory, "
			    "even for root; boot with lockdown=integrity in place of "
			    "confidentiality");
	if (error == EPERM && is_short_of_locked_memory())
		return fail(err,
			    "the BPF maps exceed the limit on locked memory; lift it (ulimit -l "
			    "unlimited, LimitMEMLOCK=infinity), or grant CAP_SYS_RESOURCE");
	if (error == EPERM)
		return privileges_fail(err, "load BPF programs",
				       CAPABILITY(BPF) | CAPABILITY(PERFMON));
	return fail(err,
		    "the kernel refused the BPF programs: %s; gctrace needs Linux 5.10 or later "
		    "(%sGCTRACE_DEBUG=1 shows the details)",
		    g_strerror(error), why ? "--no-why asks less of it; " : "");
}
