#include "runtime/hotspot/startup.h"

#include <string.h>

#define MAX_COUNTER_BYTES (2 << 20)

/* How a performance counter begins, in the format that jstat reads. Offsets are from here. */
struct counter_head {
	int32_t length;
	int32_t name_offset;
	int32_t vector_length;
	int8_t kind[4];
	int32_t data_offset;
};

/* The JVM sets this counter as the last step of creating itself. */
static bool counter_says_so(const struct jvm *jvm)
{
	static const char name[] = "sun.rt.createVmEndTime";
	uint64_t start = 0, top = 0, end_time = 0;
	struct counter_head head;

	vmstructs_static(jvm->structs, "PerfMemory::_start", &start, sizeof(start));
	vmstructs_static(jvm->structs, "PerfMemory::_top", &top, sizeof(top));
	if (top <= start || top - start <= sizeof(head))
		return false;

	size_t size = MIN(top - start, MAX_COUNTER_BYTES);
	g_autofree char *counters = g_malloc(size);
	const char *found = process_read(jvm->process, start, counters, size)
				    ? memmem(counters, size, name, sizeof(name))
				    : NULL;

	if (!found || (size_t)(found - counters) < sizeof(head))
		return false;
	memcpy(&head, found - sizeof(head), sizeof(head));

	uint64_t head_at = start + (uint64_t)(found - counters) - sizeof(head);

	return head.name_offset == sizeof(head) &&
	       process_read(jvm->process, head_at + head.data_offset, &end_time,
			    sizeof(end_time)) &&
	       end_time;
}

/* This thread takes SIGQUIT, or with -Xrs the other one is there instead. Both start late. */
static bool threads_say_so(const struct jvm *jvm)
{
	g_autofree char *tasks =
		g_strdup_printf("/proc/self/fd/%d/task", process_dirfd(jvm->process));
	g_autoptr(GDir) directory = g_dir_open(tasks, 0, NULL);
	const char *tid;

	while (directory && (tid = g_dir_read_name(directory))) {
		g_autofree char *path = g_strdup_printf("task/%s/comm", tid);
		g_autofree char *name = process_read_file(jvm->process, path, NULL);

		if (!g_strcmp0(name, "Signal Dispatch\n") || !g_strcmp0(name, "Attach Listener\n"))
			return true;
	}
	return false;
}

bool startup_is_over(const struct jvm *jvm)
{
	uint64_t has_counters = 0;

	vmstructs_flag(jvm->structs, "UsePerfData", &has_counters);
	if (has_counters)
		return counter_says_so(jvm);
	/* JDK 8 may not name its threads, but it has no handler or socket until they are there. */
	return jvm->jdk <= 8 || threads_say_so(jvm);
}
