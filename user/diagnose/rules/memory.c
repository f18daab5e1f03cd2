#include "diagnose/rules/rules.h"

/*
 * With reclaim at this part of the time of first touch, fresh pages are scarce and not just slow.
 * Touching them all at the start would then make things worse.
 */
#define SCARCE_PART 0.1

static struct cost in_kernel(const struct subject *subject, enum gctrace_kernel_work work)
{
	return subject->totals[TOTAL_KERNEL + work];
}

/* Parts of the same pauses, whose longest add up too. */
static struct cost together(struct cost a, struct cost b)
{
	return (struct cost){ a.ns + b.ns, 0, a.longest_ns + b.longest_ns };
}

/* The kernel also reclaims a little to make room for compaction, with memory to spare. */
static struct cost reclaim_of_machine(const struct subject *subject)
{
	struct cost cost = in_kernel(subject, GCTRACE_KERNEL_RECLAIM);

	return cost.ns < in_kernel(subject, GCTRACE_KERNEL_COMPACTION).ns ? (struct cost){ 0 }
									  : cost;
}

static struct cost reclaim_in_pauses(const struct subject *subject)
{
	return together(in_kernel(subject, GCTRACE_KERNEL_CGROUP_RECLAIM),
			reclaim_of_machine(subject));
}

static bool pages_are_scarce(const struct subject *subject)
{
	return ratio(reclaim_in_pauses(subject).ns,
		     MAX(in_kernel(subject, GCTRACE_KERNEL_FIRST_TOUCH).ns, 1)) >= SCARCE_PART;
}

static bool waits_for_memory(const struct long_wait *wait)
{
	return slept_in(wait, "swap") || slept_in(wait, "mem_cgroup") ||
	       slept_in(wait, "reclaim") || slept_in(wait, "shrink_");
}

/* A major fault that is not for a file is for swap. */
static bool swaps_in(const struct subject *subject)
{
	const struct long_wait *wait = wait_in_pauses(subject, GCTRACE_DELAY_FAULT);

	if (slept_in(wait, "swap") ||
	    slept_in(wait_at_any_time(subject, GCTRACE_PROCESS_ANONYMOUS_FAULT), "swap"))
		return true;
	return subject->totals[TOTAL_MAJOR_FAULTS].count &&
	       subject->about->machine.swap_bytes.value && !wait->file &&
	       !slept_in(wait, "filemap");
}

bool faults_are_for_lack_of_memory(const struct subject *subject)
{
	const struct long_wait *wait = wait_in_pauses(subject, GCTRACE_DELAY_FAULT);
	/* At its limit, a cgroup drops the pages of its mapped files too. */
	bool reads_files_again = subject->totals[TOTAL_DELAY + GCTRACE_PROCESS_CGROUP_RECLAIM].ns &&
				 subject->totals[TOTAL_MAJOR_FAULTS].count;

	return waits_for_memory(wait) || reads_files_again || (!wait->file && swaps_in(subject));
}

static struct cost lost_in_pauses(const struct subject *subject)
{
	struct cost cost = reclaim_in_pauses(subject);

	if (pages_are_scarce(subject))
		cost = together(cost, in_kernel(subject, GCTRACE_KERNEL_FIRST_TOUCH));
	if (faults_are_for_lack_of_memory(subject))
		cost = together(together(cost, in_kernel(subject, GCTRACE_KERNEL_MAJOR_FAULTS)),
				subject->totals[TOTAL_CAUSE + GCTRACE_DELAY_FAULT]);
	cost.longest_ns = MIN(cost.longest_ns, subject->totals[TOTAL_PAUSES].longest_ns);
	return cost;
}

static struct cost lost_at_any_time(const struct subject *subject)
{
	struct cost cost = subject->totals[TOTAL_DELAY + GCTRACE_PROCESS_CGROUP_RECLAIM];

	if (waits_for_memory(wait_at_any_time(subject, GCTRACE_PROCESS_ANONYMOUS_FAULT)))
		cost = cost_greater(cost,
				    subject->totals[TOTAL_DELAY + GCTRACE_PROCESS_ANONYMOUS_FAULT]);
	return cost;
}

static void advise_on_memory(const struct subject *subject, struct draft *draft, const char *cgroup)
{
	const struct profile *profile = subject->profile;
	uint64_t fits = largest_heap_bytes(subject), limit = heap_limit_bytes(subject);
	bool can_shrink = profile->heap_option && (limit > fits || !limit) &&
			  fits / 2 > MAX(live_set_bytes(subject), 8 * MIB);

	if (cgroup)
		sentence(draft->remedy,
			 "Raise the memory limit of cgroup %s, or take other load out of it.",
			 cgroup);
	else
		sentence(draft->remedy, "Add memory, or move other processes off the machine.");
	if (can_shrink)
		sentence(draft->remedy, "Or keep the heap within it: %s.",
			 HEAP_SETTING(profile, fits));
	if (swaps_in(subject))
		sentence(draft->remedy,
			 "Keep the process out of swap, since a collection reads its whole heap.");
}

static void describe_shortage(const struct subject *subject, struct draft *draft,
			      struct cost in_pauses, struct cost any)
{
	uint64_t reclaim_ns = MAX(reclaim_in_pauses(subject).ns,
				  subject->totals[TOTAL_DELAY + GCTRACE_PROCESS_CGROUP_RECLAIM].ns);

	if (in_pauses.ns)
		sentence(draft->evidence, "Pauses waited for the kernel to find pages for %s.",
			 PART_OF_TIME(subject, in_pauses.ns));
	if (reclaim_ns)
		sentence(draft->evidence, "Its threads had to reclaim pages themselves, for %s.",
			 TIME(reclaim_ns));
	if (swaps_in(subject))
		sentence(draft->evidence, "Pages had to come back from swap, with %s in pauses.",
			 COUNTED(subject->totals[TOTAL_MAJOR_FAULTS].count, "major fault"));
	if (any.ns > MAX(reclaim_ns, in_pauses.ns))
		sentence(draft->evidence, "In pauses or not, threads waited for memory for %s.",
			 TIME(any.ns));
}

void memory_is_short(const struct subject *subject, struct draft *draft)
{
	struct cost in_pauses = lost_in_pauses(subject), any = lost_at_any_time(subject);
	bool is_machine = reclaim_of_machine(subject).ns >
			  subject->totals[TOTAL_DELAY + GCTRACE_PROCESS_CGROUP_RECLAIM].ns;
	const char *cgroup = is_machine ? NULL : memory_cgroup(subject);
	uint64_t limit = heap_limit_bytes(subject);
	enum severity severity = MAX(severity_in(subject, in_pauses, AVOIDABLE_SHARE),
				     severity_in(subject, any, EVERYDAY_SHARE));
	const char *title = swaps_in(subject) ? "The heap is being swapped"
			    : cgroup	      ? "The process is at its cgroup's memory limit"
					      : "The machine is short of memory";

	if (subject->summary->oom_killed) {
		severity = SEVERITY_CRITICAL;
		title = "The kernel killed the process for lack of memory";
	} else if (!severity && cgroup && subject->jdk && limit > memory_bytes(subject)) {
		/* It costs nothing until the heap has grown, and then the process is killed. */
		severity = SEVERITY_INFO;
		title = "The heap may grow past its cgroup's memory limit";
	}
	if (!draft_holds(draft, severity, MAX(in_pauses.ns, any.ns), title))
		return;
	if (subject->summary->oom_killed)
		sentence(draft->evidence, "The OOM killer ended it.");
	describe_shortage(subject, draft, in_pauses, any);
	if (cgroup)
		sentence(draft->evidence, "Cgroup %s allows %s.", cgroup,
			 BYTES(memory_bytes(subject)));
	if (limit)
		sentence(draft->evidence, "The heap's limit is %s.", BYTES(limit));
	advise_on_memory(subject, draft, cgroup);
}

static void advise_pretouch(const struct subject *subject, struct draft *draft)
{
	uint64_t limit = heap_limit_bytes(subject);
	bool grows = flag_named(subject, "InitialHeapSize")->value.value < limit;
	bool touches = flag_is_on(subject, "AlwaysPreTouch");

	if (subject->profile->family != FAMILY_HOTSPOT) {
		sentence(draft->remedy,
			 "This ends once the heap stops growing. Let it reach its size "
			 "before the process takes load, and keep it from shrinking.");
	} else if (!grows && touches) {
		sentence(draft->remedy,
			 "The heap was touched at the start. Look at the collector's own "
			 "tables, and at NUMA balancing (kernel.numa_balancing).");
	} else if (memory_bytes(subject) && limit > largest_heap_bytes(subject)) {
		sentence(draft->remedy,
			 "Its %s of memory cannot hold the whole heap. Lower the heap's "
			 "limit or add memory, before having it touched at the start.",
			 BYTES(memory_bytes(subject)));
	} else {
		sentence(draft->remedy, "Have the JVM touch its whole heap as it starts:");
		if (grows && limit)
			sentence(draft->remedy, "-Xms%" PRIu64 "m", limit / MIB);
		g_string_append(draft->remedy, touches ? "." : " -XX:+AlwaysPreTouch.");
	}
}

void pages_are_fresh(const struct subject *subject, struct draft *draft)
{
	struct cost touch = pages_are_scarce(subject)
				    ? (struct cost){ 0 }
				    : in_kernel(subject, GCTRACE_KERNEL_FIRST_TOUCH);
	struct cost compaction = in_kernel(subject, GCTRACE_KERNEL_COMPACTION);
	/* Other pauses, such as a thread dump, touch memory that is not the heap. */
	struct cost cost =
		cost_within(together(touch, compaction), subject->totals[TOTAL_GC_PAUSES].ns);
	bool compacts = compaction.ns > touch.ns;

	if (!draft_holds(draft, severity_in_pauses(subject, cost, OVERHEAD_SHARE), cost.ns,
			 compacts ? "Pauses wait while the kernel makes huge pages"
				  : "Pauses touch the heap's pages for the first time"))
		return;
	sentence(draft->evidence,
		 "The kernel, and not the collector, ran for %s of the %s in pauses, to serve %s.",
		 TIME(cost.ns), TIME(subject->totals[TOTAL_PAUSES].ns),
		 COUNTED(subject->totals[TOTAL_MINOR_FAULTS].count, "page fault"));
	sentence(draft->evidence, "At worst it added %s to one pause.",
		 TIME(MIN(cost.longest_ns, cost.ns)));
	if (compaction.ns) {
		sentence(draft->evidence, "Compaction for transparent huge pages took %s.",
			 TIME(compaction.ns));
		sentence(draft->remedy,
			 "Have the kernel compact in the background: write \"defer\" to "
			 "/sys/kernel/mm/transparent_hugepage/defrag.");
	}
	advise_pretouch(subject, draft);
}
