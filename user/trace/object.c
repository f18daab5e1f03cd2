#include "trace/object.h"

#include "abi/portable.h"
#include "gctrace.skel.h"
#include "portable.skel.h"
#include "runtime/plan_withdraw.h"
#include "trace/cookies.h"
#include "trace/kernel_btf.h"
#include "trace/quotas.h"
#include "trace/refusal.h"
#include "trace/uprobe.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/*
 * A load shows whether the kernel has the usual build's instructions and helpers. These types show
 * what it cannot: that a tracing program may take memory as it goes, which an older kernel allows
 * but logs a warning for, and that an iterator can be held to one process.
 */
static const char *const usual_types[] = { "bpf_mem_alloc", "bpf_iter_task_type", NULL };

static int libbpf_said(enum libbpf_print_level level, const char *format, va_list args)
{
	return level != LIBBPF_DEBUG && getenv("GCTRACE_DEBUG") ? vfprintf(stderr, format, args)
								: 0;
}

static bool is_planned(const struct bpf_program *program, const GPtrArray *only_for)
{
	for (guint i = 0; only_for && i < only_for->len; i++) {
		const struct instance *instance = only_for->pdata[i];

		if (plan_uses_program(instance->plan, bpf_program__name(program)))
			return true;
	}
	return !only_for;
}

/* A program that is no probe is needed by all, unless its name begins with an option's. */
static bool is_needed(const struct bpf_program *program, const struct kernel_config *config)
{
	const char *name = bpf_program__name(program);

	if (g_str_has_prefix(name, "why_"))
		return config->why;
	if (bpf_program__type(program) == BPF_PROG_TYPE_KPROBE)
		return is_planned(program, config->only_for);
	return !g_str_has_prefix(name, "follow_") || config->follow_processes;
}

static void set_constant(const struct object *object, const char *section, uint32_t value)
{
	bpf_map__set_initial_value(bpf_object__find_map_by_name(object->libbpf, section), &value,
				   sizeof(value));
}

static void choose_programs(const struct object *object, const struct kernel_config *config)
{
	struct bpf_program *program;

	set_constant(object, ".rodata.why", config->why);
	if (object->limits.portable)
		set_constant(object, ".rodata.cookies", object->has_cookies);
	bpf_object__for_each_program (program, object->libbpf) {
		bpf_program__set_autoload(program, is_needed(program, config));
		if (object->multi && bpf_program__type(program) == BPF_PROG_TYPE_KPROBE)
			uprobe_prepare_for_multi(program);
	}
}

/* They are constants in the executable, which the kernel would read again if need be. */
static void release_pages(const void *(*bytes_of)(size_t *size))
{
	size_t size;
	const void *bytes = bytes_of(&size);
	size_t page = (size_t)getpagesize(), lead = -(uintptr_t)bytes % page;

	madvise((char *)bytes + lead, (size - lead) / page * page, MADV_DONTNEED);
}

/* Loads the usual build or, given the path of the kernel's types, the portable one. 0 or an errno.
 */
static int try_load(struct object *object, const struct kernel_config *config, const char *btf_path)
{
	LIBBPF_OPTS(bpf_object_open_opts, options, .object_name = "gctrace",
		    .btf_custom_path = btf_path);
	const bool portable = btf_path != NULL;
	size_t size;
	const void *bytes =
		portable ? portable_bpf__elf_bytes(&size) : gctrace_bpf__elf_bytes(&size);

	bpf_object__close(object->libbpf);
	object->limits.portable = portable;
	object->why = config->why;
	object->has_cookies = !portable || cookies_work();
	object->libbpf = bpf_object__open_mem(bytes, size, &options);
	if (!object->libbpf)
		return errno;
	/* libbpf has its copy now, and loading is the peak of memory. One fault maps much of both.
	 */
	release_pages(gctrace_bpf__elf_bytes);
	release_pages(portable_bpf__elf_bytes);
	if (!portable && !kernel_btf_has(usual_types))
		return EOPNOTSUPP;
	quotas_size_maps(object->libbpf, config, portable, &object->quotas);
	choose_programs(object, config);
	return -bpf_object__load(object->libbpf);
}

int object_run(int program_fd, pid_t pid, pid_t tid)
{
	const struct task_visit visit = { (uint64_t)pid, (uint64_t)tid };
	LIBBPF_OPTS(bpf_test_run_opts, options, .ctx_in = &visit, .ctx_size_in = sizeof(visit));

	return bpf_prog_test_run_opts(program_fd, &options) ?: (int)options.retval;
}

/* Each load of the portable build needs this. Returns an enum types_check, or a negative errno. */
static int check_types(const struct object *object)
{
	return object_run(
		bpf_program__fd(bpf_object__find_program_by_name(object->libbpf, "check_types")),
		getpid(), gettid());
}

static bool load_portable(struct object *object, const struct kernel_config *config,
			  const char *btf_path, struct error *err)
{
	struct kernel_config without_why = *config;
	int failure = try_load(object, config, btf_path);

	without_why.why = false;
	if (failure && config->why) {
		fail(&object->limits.no_why,
		     "the kernel refused the scheduler's programs: %s (GCTRACE_DEBUG=1 shows the "
		     "details)",
		     g_strerror(failure));
		failure = try_load(object, &without_why, btf_path);
	}
	if (failure) {
		refusal_explain(failure, false, err);
		if (failure != EPERM && !kernel_btf_is_own())
			fail_in(err, "with the types in %s", btf_path);
		return false;
	}

	int types = check_types(object);

	if (types < 0)
		return fail(err,
			    "the kernel cannot run a BPF program on request: %s; gctrace needs "
			    "Linux 5.10 or later",
			    g_strerror(-types));
	if (types == TYPES_DIFFER)
		return fail(err,
			    "%s does not describe the running kernel; give --btf the types of "
			    "this very build",
			    btf_path);
	if (types == TYPES_MATCH || !object->why)
		return true;
	fail(&object->limits.no_why, "this kernel keeps a thread's registers in an unknown place");
	failure = try_load(object, &without_why, btf_path);
	return !failure || refusal_explain(failure, false, err);
}

bool object_load(struct object *object, const struct kernel_config *config, struct error *err)
{
	const char *btf_path = kernel_btf_path(err);

	if (!btf_path)
		return false;
	libbpf_set_print(libbpf_said);
	object->multi = uprobe_multi_works();
	if (g_strcmp0(getenv("GCTRACE_BPF"), "portable") != 0 &&
	    try_load(object, config, NULL) == 0)
		return true;
	return load_portable(object, config, btf_path, err);
}

void object_limits_apply(const struct object_limits *limits, struct plan *plan)
{
	bool explains = false;

	if (*limits->no_why.text)
		plan_withdraw(plan, "why", limits->no_why.text);
	for (guint i = 0; i < plan->sources->len; i++)
		explains |= !strcmp(g_array_index(plan->sources, struct source, i).feature, "why");
	if (explains && limits->portable)
		plan_unavailable(plan, "why.kernel_stack",
				 "naming the kernel functions of a wait takes the BPF features of "
				 "Linux 6.1, and the kernel's own BTF");
}
