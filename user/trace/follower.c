#include "trace/follower.h"

#include "base/clock.h"
#include "process/cgroup.h"
#include "trace/target.h"
#include "trace/tasks.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <glib-unix.h>
#include <sys/stat.h>

#define BETWEEN_BATCHES_MS 2
/* So that a storm of forks cannot keep the main loop from its other work. */
#define MAX_EVENTS_IN_A_BATCH 8192
/* What the kernel hands over in one read of an iterator. */
#define MAX_LISTED 8192

struct follower {
	const struct kernel *kernel;
	struct follow_scope scope;
	struct follower_sink sink;
	struct ring_buffer *ring;
	unsigned int batch_events;
	guint source;
};

static const uint32_t only_key;

static bool store_scope(const struct follower *follower)
{
	return bpf_map_update_elem(kernel_map_fd(follower->kernel, "follow_scope"), &only_key,
				   &follower->scope, BPF_ANY) == 0;
}

static int on_event(void *context, void *data, size_t size G_GNUC_UNUSED)
{
	struct follower *follower = context;
	const struct process_event *event = data;
	gint64 age_us = (gint64)(kernel_clock_ns() - event->time_ns) / (gint64)NS_PER_US;

	follower->sink.event(event, g_get_monotonic_time() - age_us, follower->sink.context);
	return ++follower->batch_events < MAX_EVENTS_IN_A_BATCH ? 0 : -EAGAIN;
}

void follower_drain(struct follower *follower)
{
	follower->batch_events = 0;
	ring_buffer__consume(follower->ring);
}

static gboolean watch_ring(gpointer data);

static gboolean on_readable(int fd G_GNUC_UNUSED, GIOCondition condition G_GNUC_UNUSED,
			    gpointer data)
{
	struct follower *follower = data;

	follower_drain(follower);
	if (follower->sink.at_once)
		return G_SOURCE_CONTINUE;
	follower->source = g_timeout_add(BETWEEN_BATCHES_MS, watch_ring, follower);
	return G_SOURCE_REMOVE;
}

static gboolean watch_ring(gpointer data)
{
	struct follower *follower = data;

	follower->source = g_unix_fd_add(ring_buffer__epoll_fd(follower->ring), G_IO_IN,
					 on_readable, follower);
	return G_SOURCE_REMOVE;
}

struct follower *follower_new(const struct tracer *tracer, enum follow_mode mode,
			      struct follower_sink sink, struct error *err)
{
	g_autofree struct follower *follower = g_new0(struct follower, 1);
	struct stat namespace = { 0 };
	bool has_namespace = stat("/proc/self/ns/pid", &namespace) == 0;

	follower->kernel = tracer_kernel(tracer);
	follower->sink = sink;
	follower->scope =
		(struct follow_scope){ .mode = mode, .pid_namespace = (uint32_t) namespace.st_ino };
	if (has_namespace && store_scope(follower))
		follower->ring = ring_buffer__new(kernel_map_fd(follower->kernel, "process_events"),
						  on_event, follower, NULL);
	if (!follower->ring) {
		fail(err, "cannot follow new processes: %s",
		     has_namespace ? g_strerror(errno)
				   : "/proc/self/ns/pid is missing; mount /proc");
		return NULL;
	}
	watch_ring(follower);
	return g_steal_pointer(&follower);
}

void follower_free(struct follower *follower)
{
	g_source_remove(follower->source);
	ring_buffer__free(follower->ring);
	g_free(follower);
}

void follower_choose_cgroup(struct follower *follower, const char *folder)
{
	struct stat status;

	if (stat(folder, &status) != 0 || status.st_ino == follower->scope.cgroup)
		return;
	follower->scope.cgroup = status.st_ino;
	follower->scope.hierarchy = cgroup_hierarchy(status.st_dev);
	store_scope(follower);
}

bool follower_choose_process(struct follower *follower, const struct process *process,
			     struct error *err)
{
	const uint32_t mark = 0;

	return tasks_set_value(follower->kernel, "followed", process, &mark) ||
	       fail(err, "pid %d: cannot follow its children: %s", process_pid(process),
		    errno == ENOENT ? "it has exited" : g_strerror(errno));
}

GArray *follower_list(const struct follower *follower)
{
	GArray *pids = g_array_sized_new(FALSE, FALSE, sizeof(pid_t), MAX_LISTED);
	ssize_t size = tasks_visit(follower->kernel, "follow_list", EVERY_PROCESS, NULL, pids->data,
				   MAX_LISTED * sizeof(pid_t));

	if (size >= 0)
		return g_array_set_size(pids, (guint)((size_t)size / sizeof(pid_t)));
	g_array_unref(pids);
	return NULL;
}

uint64_t follower_lost(const struct follower *follower)
{
	uint64_t lost = 0;

	bpf_map_lookup_elem(kernel_map_fd(follower->kernel, "follow_lost"), &only_key, &lost);
	return lost;
}
