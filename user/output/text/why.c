#include "output/text/why.h"

#include "base/clock.h"
#include "model/why.h"
#include "output/text/wrap.h"

#include <inttypes.h>

/* Beside the verdict, a cause is named if it took this long and a tenth of the pause. */
#define WORTH_NAMING_NS NS_PER_MS
/* The kernel's part is sampled, so it takes a few ticks of the scheduler. */
#define WORTH_NAMING_KERNEL_NS (10 * NS_PER_MS)
#define MAX_NAMED_CAUSES 3

static void put_sleep(const struct writer *writer, const struct long_wait *wait)
{
	if (wait->syscall)
		put(writer, "%s%s", wait->syscall, wait->file ? " on " : "");
	if (wait->file)
		put(writer, "%s", wait->file);
	if (wait->kernel_stack.count)
		put(writer, "%sin %s", wait->syscall || wait->file ? ", " : "",
		    wait->kernel_stack.items[0]);
}

static void put_longest_wait(const struct writer *writer, const struct why *why,
			     enum gctrace_delay cause)
{
	const struct long_wait *wait = why_wait(why, cause);

	if (!wait)
		return;
	if (wait->cgroup) {
		put(writer, " (%s%s", wait->cgroup, wait->quota_us.known ? ": " : "");
		if (wait->quota_us.known)
			put_phrase(writer, "%s per %s",
				   DURATION(known(wait->quota_us.value * NS_PER_US)),
				   DURATION(known(wait->period_us.value * NS_PER_US)));
	} else if (wait->cpu_holder) {
		put(writer, " ");
		put_phrase(writer, wait->cpu_holder_is_own ? "(held by its thread" : "(held by ");
		put(writer, "%s\"%s\"", wait->cpu_holder_is_own ? " " : "", wait->cpu_holder);
	} else if (wait->syscall || wait->file || wait->kernel_stack.count) {
		put(writer, " (");
		put_sleep(writer, wait);
		if (cause == GCTRACE_DELAY_FAULT && why->major_faults.known)
			put(writer, "; %" PRIu64 " major, %" PRIu64 " minor",
			    why->major_faults.value, why->minor_faults.value);
	} else if (cause == GCTRACE_DELAY_LATE_THREAD && wait->thread) {
		put(writer, " (\"%s\"", wait->thread);
	} else {
		return;
	}
	put(writer, ")");
}

static void put_wait_after_end(const struct writer *writer, const char *lead, const struct why *why)
{
	const struct long_wait *wait = &why->wait_after_end;

	if (!wait->duration_ns.known)
		return;
	put(writer, "%s thread \"%s\" waited %s more: ", lead, wait->thread ? wait->thread : "?",
	    DURATION(wait->duration_ns));
	put_sleep(writer, wait);
	end_line(writer);
}

#define WORDS(cause) (words_of(gctranslate_delay_words, known(cause)).text)

/* The part of the time spent running that was not the collector's, if that is a quarter. */
static void put_kernel(const struct writer *writer, const struct why *why)
{
	unsigned int most = 0;

	if (why_kernel_ns(why) <
	    MAX(WORTH_NAMING_KERNEL_NS, why->ns[GCTRACE_DELAY_RUNNING].value / 4))
		return;
	for (unsigned int work = 0; work < GCTRACE_KERNEL_WORK_COUNT; work++)
		if (why->kernel_ns[work].value > why->kernel_ns[most].value)
			most = work;
	put(writer, " ");
	put_phrase(writer, "(%s in the kernel: %s)", DURATION(known(why_kernel_ns(why))),
		   words_of(gctranslate_kernel_work_words, known(most)).text);
}

static void put_detail(const struct writer *writer, const struct why *why, enum gctrace_delay cause)
{
	if (cause == GCTRACE_DELAY_RUNNING)
		put_kernel(writer, why);
	else
		put_longest_wait(writer, why, cause);
}

void put_main_causes(const struct writer *writer, const struct pause *pause)
{
	const struct why *why = &pause->why;
	enum gctrace_delay ranked[GCTRACE_DELAY_COUNT];
	size_t count = why_rank(why, ranked);
	bool named_last_thread = false;
	/* Of a pause that began before the attach, the part that was seen may be small. */
	uint64_t seen_ns = pause->duration_ns.value -
			   (pause->partial ? why->ns[GCTRACE_DELAY_UNEXPLAINED].value : 0);

	for (size_t i = 0; i < MIN(count, MAX_NAMED_CAUSES); i++) {
		struct maybe ns = why->ns[ranked[i]];

		if (i && ns.value < MAX(WORTH_NAMING_NS, seen_ns / 10))
			break;
		put(writer, "%s", i ? ", " : "");
		put_phrase(writer, "%s %s", WORDS(ranked[i]), DURATION(ns));
		put_detail(writer, why, ranked[i]);
		named_last_thread |=
			ranked[i] == GCTRACE_DELAY_LATE_THREAD && why_wait(why, ranked[i]);
	}
	if (why->last_thread && !named_last_thread &&
	    pause->ttsp_ns.value >= MAX(WORTH_NAMING_NS, pause->duration_ns.value / 10))
		put(writer, "%swaited for thread \"%s\"", count ? "; " : "", why->last_thread);
}

void put_wait_after_pause(const struct writer *writer, const struct pause *pause)
{
	put_wait_after_end(writer, DETAIL_INDENT "after its end,", &pause->why);
}

void put_why(const struct writer *writer, const struct pause *pause)
{
	put_main_causes(writer, pause);
	end_line(writer);
	put_wait_after_pause(writer, pause);
}

/* A detail that does not fit beside a row's figures starts below them. */
static void end_with_detail(const struct writer *writer, const struct why *why,
			    enum gctrace_delay cause)
{
	g_autoptr(GString) detail = g_string_new(NULL);

	put_detail(&(struct writer){ writer->style, detail }, why, cause);
	if (detail->len && line_column(writer) + columns_of(detail->str) > line_width(writer)) {
		end_line(writer);
		pad_to(writer, HANGING_INDENT - 1, 0); /* the detail begins with a space */
	}
	g_string_append(writer->out, detail->str);
	end_wrapped(writer, HANGING_INDENT);
}

void put_causes(const struct writer *writer, const struct summary *summary)
{
	const struct why *why = &summary->why;
	enum gctrace_delay ranked[GCTRACE_DELAY_COUNT];
	size_t count = why_rank(why, ranked);

	if (count)
		put_head(writer, "WHY", "   TOTAL    SHARE");
	for (size_t i = 0; i < count; i++) {
		put_labelled(writer, WORDS(ranked[i]), "%8s %7.1f%%", DURATION(why->ns[ranked[i]]),
			     100.0 * (double)why->ns[ranked[i]].value / (double)why_total_ns(why));
		end_with_detail(writer, why, ranked[i]);
	}
	put_wait_after_end(writer, "after a pause's end,", why);
}
