#include "trace/decode_why.h"

#include "arch/syscalls.h"
#include "base/printable.h"
#include "model/why.h"

#include <gctrace/translate.h>
#include <string.h>
#include <unistd.h>

static const char *text_of(struct record *record, const char *bytes, size_t size)
{
	return size && *bytes ? record_keep(record, valid_text(bytes, size)) : NULL;
}

/* "..." stands for what there was no room for. */
static const char *path_of(struct record *record, const struct wait *wait)
{
	g_autoptr(GString) path = g_string_new(NULL);
	size_t used = MIN(wait->names_used, sizeof(wait->names)), parts = 0;

	for (size_t at = 0, length; at < used; at += length + 1, parts++) {
		length = strnlen(wait->names + at, used - at);
		if (length == WAIT_NAME_SIZE - 1)
			g_string_prepend(path, "...");
		g_string_prepend_len(path, wait->names + at, (gssize)length);
		g_string_prepend_c(path, '/');
	}
	if (wait->path_is_whole)
		return text_of(record, path->str, path->len);
	/* A pipe or a socket, which is in no directory. */
	if (parts == 1)
		return !strcmp(path->str, "/pipefs")
			       ? "pipe"
			       : text_of(record, path->str + 1, path->len - 1);
	return parts ? text_of(record, g_string_prepend(path, "...")->str, SIZE_MAX) : NULL;
}

static void decode_stack(struct record *record, struct long_wait *out, const struct wait *wait)
{
	g_autofree char *text = valid_text(wait->stack, sizeof(wait->stack));
	g_auto(GStrv) words = g_strsplit(text, " ", -1);
	bool cut = strlen(text) >= sizeof(wait->stack) - 1;

	/* The others are a module's name in brackets, and the addresses of frames not there. */
	for (char **word = words; *word && (word[1] || !cut); word++)
		if (g_ascii_isalpha(**word) || **word == '_')
			*RECORD_APPEND(record, out->kernel_stack) = record_text(record, *word);
}

static struct long_wait decode_wait(struct record *record, const struct wait *wait)
{
	const struct syscall *syscall = syscall_numbered(wait->syscall);
	struct long_wait out = {
		.cause = record_translate(record, gctranslate_delay, wait->cause),
		.thread = text_of(record, wait->thread, sizeof(wait->thread)),
		.duration_ns = known(wait->duration_ns),
	};

	if (wait->cause == GCTRACE_DELAY_THROTTLED) {
		out.cgroup = path_of(record, wait);
		out.quota_us = (struct maybe){ wait->quota_us != 0, wait->quota_us };
		out.period_us = (struct maybe){ wait->quota_us != 0, wait->period_us };
	} else if (wait->cause == GCTRACE_DELAY_RUNQUEUE) {
		out.cpu_holder =
			text_of(record, wait->names, MIN(wait->names_used, THREAD_NAME_SIZE));
		out.cpu_holder_is_own = wait->holder_is_own;
	} else if (wait->cause == GCTRACE_DELAY_FAULT || (syscall && syscall->on_file)) {
		out.file = path_of(record, wait);
	}
	if (syscall)
		out.syscall = syscall->name;
	else if (wait->syscall != NO_SYSCALL)
		out.syscall = record_keep(record, g_strdup_printf("syscall %d", wait->syscall));
	decode_stack(record, &out, wait);
	return out;
}

void decode_holders(struct record *record, struct why *why, const struct explanation *explanation)
{
	for (size_t i = 0; i < MIN(explanation->holder_count, MAX_CPU_HOLDERS); i++) {
		const struct held_cpu *held = &explanation->holders[i];
		g_autofree char *name = valid_text((const char *)held->name, sizeof(held->name));

		why_add_holder(record, why,
			       &(struct cpu_holder){ name, held->is_own, known(held->ns) });
	}
}

void decode_why(struct record *record, struct why *why, const struct explanation *explanation,
		bool has_waits)
{
	const struct spent *spent = &explanation->spent;

	for (unsigned int cause = 0; cause < GCTRACE_DELAY_COUNT; cause++)
		why->ns[cause] = (struct maybe){ spent->ns[cause] != 0, spent->ns[cause] };
	for (unsigned int work = 0; work < GCTRACE_KERNEL_WORK_COUNT; work++)
		why->kernel_ns[work] = unless_zero(explanation->kernel_ns[work]);
	why_set_verdict(record, why);
	why->last_thread = text_of(record, explanation->last_thread, THREAD_NAME_SIZE);
	if (spent->minor_faults || spent->major_faults) {
		why->minor_faults = known(spent->minor_faults);
		why->major_faults = known(spent->major_faults);
	}
	for (unsigned int i = 0; has_waits && i < WAIT_COUNT; i++) {
		/* A summary's waits may change while they are read. */
		struct wait wait = explanation->waits[i];

		if (!wait.duration_ns)
			continue;

		struct long_wait decoded = decode_wait(record, &wait);

		if (i == WAIT_AFTER_END)
			why->wait_after_end = decoded;
		else
			*RECORD_APPEND(record, why->waits) = decoded;
	}
	if (has_waits)
		decode_holders(record, why, explanation);
	why_rank_holders(why);
}

void decode_delays(struct record *record, const struct process_delay *delays)
{
	for (unsigned int kind = 0; kind < GCTRACE_PROCESS_DELAY_COUNT; kind++) {
		/* It may change while it is read. */
		struct process_delay from = delays[kind];

		if (!from.elapsed.total_ns)
			continue;

		struct delay delay = {
			record_translate(record, gctranslate_process_delay, kind),
			known(from.elapsed.total_ns),
			unless_zero(from.limit_pages * (uint64_t)getpagesize()),
			decode_wait(record, &from.longest),
		};

		if (kind == GCTRACE_PROCESS_CGROUP_RECLAIM) {
			delay.longest.cause = NULL;
			delay.longest.cgroup = path_of(record, &from.longest);
		}
		*RECORD_APPEND(record, record->summary.delays) = delay;
	}
}
