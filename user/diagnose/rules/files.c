#include "diagnose/rules/rules.h"

#include <string.h>

static const struct long_wait *longer(const struct long_wait *a, const struct long_wait *b)
{
	return b->duration_ns.value > a->duration_ns.value ? b : a;
}

/* A wait in a pause is the better witness, unless most of the waiting was outside them. */
static const struct long_wait *witness(const struct long_wait *in_pauses, uint64_t in_pauses_ns,
				       const struct long_wait *at_any_time, uint64_t all_ns)
{
	return at_any_time->thread && (!in_pauses->file || in_pauses_ns < all_ns / 2) ? at_any_time
										      : in_pauses;
}

static void describe_wait(const struct subject *subject, struct draft *draft, struct cost all,
			  struct cost in_pauses, const struct long_wait *wait)
{
	sentence(draft->evidence, "The runtime waited for %s, %s of it in pauses.",
		 PART_OF_TIME(subject, all.ns), TIME(in_pauses.ns));
	if (!wait->thread)
		return;
	sentence(draft->evidence, "At worst, thread \"%s\" waited %s in %s", wait->thread,
		 DURATION(wait->duration_ns), wait->syscall ?: "a page fault");
	if (wait->file)
		g_string_append_printf(draft->evidence, " on %s", wait->file);
	if (wait->kernel_stack.count)
		g_string_append_printf(draft->evidence, " (%s)", wait->kernel_stack.items[0]);
	g_string_append_c(draft->evidence, '.');
	if (subject->summary->stalled_ns.value && is_concurrent(subject))
		sentence(draft->evidence, "The program's threads stalled for %s.",
			 DURATION(subject->summary->stalled_ns));
}

static bool is_write(const struct long_wait *wait)
{
	return wait->syscall && (strstr(wait->syscall, "write") || strstr(wait->syscall, "sync"));
}

static void advise_on_log(const struct subject *subject, struct draft *draft,
			  const struct long_wait *wait)
{
	bool is_disk = !g_strcmp0(wait->cause, "io");

	sentence(draft->remedy,
		 is_disk ? "Move %s to tmpfs, or to a disk that is not busy."
			 : "Have the reader of %s keep up, or write to a file.",
		 wait->file ?: "the log");
	/* The JVM's own threads write its log only if that is not asynchronous. */
	if (flag_named(subject, "AsyncLogBufferSize")->name ||
	    (!subject->about->flags.count && subject->jdk >= 17))
		sentence(
			draft->remedy,
			"If it is the JVM's log, -Xlog:async takes the writes off the GC threads.");
}

void writes_block(const struct subject *subject, struct draft *draft)
{
	const struct cost *totals = subject->totals;
	struct cost in_pauses = totals[TOTAL_CAUSE + GCTRACE_DELAY_IO];
	const struct long_wait *blocked = wait_in_pauses(subject, GCTRACE_DELAY_BLOCKED);
	const struct long_wait *wait = wait_in_pauses(subject, GCTRACE_DELAY_IO);
	const struct long_wait *after_end = &subject->summary->why.wait_after_end;

	/* A sleep in another system call, as for a lock of the kernel's, is no write. */
	if (is_write(blocked)) {
		in_pauses = cost_sum(in_pauses, totals[TOTAL_CAUSE + GCTRACE_DELAY_BLOCKED]);
		wait = longer(wait, blocked);
	}

	struct cost all = cost_greater(in_pauses, totals[TOTAL_DELAY + GCTRACE_PROCESS_WRITE]);
	const struct long_wait *any = wait_at_any_time(subject, GCTRACE_PROCESS_WRITE);

	/* An older log has only the longest wait just after a pause. */
	if (!subject->about->machine.cpus.known && is_write(after_end)) {
		any = after_end;
		all = cost_greater(
			all, (struct cost){ any->duration_ns.value, 0, any->duration_ns.value });
	}
	if (!draft_holds(draft, severity_in(subject, all, AVOIDABLE_SHARE), all.ns,
			 "The collector waits for a write"))
		return;
	wait = witness(wait, in_pauses.ns, any, all.ns);
	describe_wait(subject, draft, all, in_pauses, wait);
	advise_on_log(subject, draft, wait);
}

static void advise_on_mapping(const struct subject *subject, struct draft *draft, const char *file)
{
	if (!file) {
		sentence(draft->remedy,
			 "Look for mapped files on a slow disk, and for a lack of memory.");
	} else if (strstr(file, "/hsperfdata_")) {
		sentence(draft->remedy, "%s holds the JVM's counters. Put its directory on tmpfs",
			 file);
		g_string_append(
			draft->remedy,
			flag_is_on(subject, "PerfDisableSharedMem")
				? "."
				: ", or use -XX:+PerfDisableSharedMem, which hides the JVM from jps and jstat.");
	} else {
		sentence(draft->remedy,
			 "Keep %s in memory or on a faster disk, or read and write it "
			 "with system calls in place of a mapping.",
			 file);
	}
}

void mapped_file_is_slow(const struct subject *subject, struct draft *draft)
{
	const struct cost *totals = subject->totals;
	struct cost in_pauses = cost_sum(totals[TOTAL_CAUSE + GCTRACE_DELAY_FAULT],
					 totals[TOTAL_KERNEL + GCTRACE_KERNEL_MAJOR_FAULTS]);
	struct cost all = cost_greater(in_pauses, totals[TOTAL_DELAY + GCTRACE_PROCESS_FILE_FAULT]);
	const struct long_wait *wait =
		witness(wait_in_pauses(subject, GCTRACE_DELAY_FAULT), in_pauses.ns,
			wait_at_any_time(subject, GCTRACE_PROCESS_FILE_FAULT), all.ns);

	if (faults_are_for_lack_of_memory(subject) ||
	    !draft_holds(draft, severity_in(subject, all, AVOIDABLE_SHARE), all.ns,
			 wait->file ? "The runtime waits for the pages of a mapped file"
				    : "The runtime sleeps in page faults"))
		return;
	describe_wait(subject, draft, all, in_pauses, wait);
	advise_on_mapping(subject, draft, wait->file);
}
