#include "trace/links.h"

#include "base/privileges.h"
#include "base/shutdown.h"
#include "base/thread.h"
#include "trace/usdt_sites.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MAX_CLOSING_THREADS 32
#define MAX_USDT_BACKLOG 128

struct link {
	GArray *fds; /* a uprobe_multi link, or the perf events that libbpf did not open */
	struct bpf_link *libbpf; /* or NULL */
	bool usdt;
};

struct links {
	GPtrArray *all;
};

/* One pool for each kind, so that links which must go one at a time hold up no others. */
static GThreadPool *closers[2];
static GMutex closers_lock;
static GCond link_closed;
static unsigned int closing_count;

/*
 * libbpf's USDT links share a table that has no lock of its own, and without uprobe_multi a removal
 * takes a tenth of a second for each site. So an attach goes first, until too many are waiting.
 */
static struct {
	GMutex lock;
	GCond changed;
	bool taken;
	unsigned int attaches_waiting;
	unsigned int removals_waiting;
} usdt;

static void usdt_take(bool to_attach)
{
	HOLD(&usdt.lock);

	usdt.attaches_waiting += to_attach;
	while (usdt.taken ||
	       to_attach != (usdt.attaches_waiting && usdt.removals_waiting <= MAX_USDT_BACKLOG))
		g_cond_wait(&usdt.changed, &usdt.lock);
	usdt.taken = true;
	usdt.attaches_waiting -= to_attach;
	usdt.removals_waiting -= !to_attach;
}

static void usdt_release(void)
{
	HOLD(&usdt.lock);

	usdt.taken = false;
	g_cond_broadcast(&usdt.changed);
}

static void usdt_expect_removal(void)
{
	HOLD(&usdt.lock);

	usdt.removals_waiting++;
	g_cond_broadcast(&usdt.changed);
}

static bool is_slow(const struct link *link)
{
	return link->usdt && !link->fds->len;
}

static void close_link(gpointer data, gpointer unused G_GNUC_UNUSED)
{
	g_autofree struct link *link = data;

	for (guint i = 0; i < link->fds->len; i++)
		close(g_array_index(link->fds, int, i));
	if (link->usdt && !is_slow(link))
		usdt_expect_removal();
	if (link->usdt)
		usdt_take(false);
	bpf_link__destroy(link->libbpf);
	g_array_unref(link->fds);
	if (link->usdt)
		usdt_release();

	HOLD(&closers_lock);

	closing_count--;
	g_cond_broadcast(&link_closed);
}

void links_close(struct links *links)
{
	HOLD(&closers_lock);

	for (guint i = 0; i < links->all->len; i++) {
		struct link *link = links->all->pdata[i];
		GThreadPool **pool = &closers[is_slow(link)];

		if (!*pool)
			*pool = g_thread_pool_new(close_link, NULL,
						  is_slow(link) ? 1 : MAX_CLOSING_THREADS, FALSE,
						  NULL);
		if (is_slow(link))
			usdt_expect_removal();
		closing_count++;
		g_thread_pool_push(*pool, link, NULL);
	}
	g_ptr_array_unref(links->all);
	g_free(links);
}

bool links_are_gone(void)
{
	HOLD(&closers_lock);

	return !closing_count;
}

/*
 * A process has not exited until the kernel has closed its links, one after the other. If a child
 * holds them too, and outlives it, that time is the child's. The probes do nothing meanwhile.
 */
static void leave_links_to_a_child(void)
{
	struct pollfd parent = { .fd = (int)syscall(SYS_pidfd_open, getpid(), 0),
				 .events = POLLIN };

	if (links_are_gone() || parent.fd < 0 || fork() != 0)
		return;
	/* So that whoever reads gctrace's output sees it end. */
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		close(fd);
	TEMP_FAILURE_RETRY(poll(&parent, 1, -1));
	_exit(EXIT_SUCCESS);
}

void links_wait(void)
{
	HOLD(&closers_lock);

	while (closing_count && !shutdown_is_past(SHUTDOWN_PROBES_MS))
		shutdown_cond_wait(&link_closed, &closers_lock);
	if (closing_count)
		atexit(leave_links_to_a_child);
}

struct attaching {
	const struct kernel *kernel;
	const struct probe_set *set;
	pid_t pid;
	uint32_t target;
};

static const struct probe *probe_at(const struct attaching *job, guint index)
{
	return &g_array_index(job->set->probes, struct probe, index);
}

static bool is_first_of_its_program(const struct attaching *job, guint index)
{
	for (guint i = 0; i < index; i++)
		if (!strcmp(probe_at(job, i)->program, probe_at(job, index)->program))
			return false;
	return true;
}

/* A perf event and its link are two descriptors. */
static unsigned int descriptors_of(const struct attaching *job, guint index)
{
	const struct probe *probe = probe_at(job, index);

	if (probe->provider && uprobe_is_for_multi(kernel_program(job->kernel, probe->program)))
		return 1;
	if (probe->provider)
		return 2 * image_usdt_sites(job->set->image, probe->provider, probe->usdt);
	return kernel_uses_multi(job->kernel) ? is_first_of_its_program(job, index) : 2;
}

unsigned int links_descriptors(const struct kernel *kernel, const struct plan *plan)
{
	unsigned int count = 0;

	for (guint set = 0; set < plan->sets->len; set++) {
		struct attaching job = { .kernel = kernel, .set = plan->sets->pdata[set] };

		for (guint i = 0; i < job.set->probes->len; i++)
			count += descriptors_of(&job, i);
	}
	return count;
}

struct own_sites {
	const struct cookies *cookies; /* NULL for a uprobe_multi link */
	GArray *fds;
};

static bool attach_sites(const struct bpf_program *program, const struct uprobe_sites *sites,
			 void *context)
{
	const struct own_sites *own = context;

	if (own->cookies)
		return cookies_attach(own->cookies, program, sites, own->fds);

	int fd = uprobe_multi_attach(bpf_program__fd(program), sites);

	if (fd >= 0)
		g_array_append_val(own->fds, fd);
	return fd >= 0;
}

/* One link holds all of a program's sites. */
static bool attach_multi(const struct attaching *job, const struct bpf_program *program,
			 struct own_sites *own)
{
	g_autofree uint64_t *offsets = g_new(uint64_t, job->set->probes->len);
	g_autofree uint64_t *cookies = g_new(uint64_t, job->set->probes->len);
	struct uprobe_sites sites = {
		image_held_path(job->set->image), job->pid, 0, offsets, cookies, NULL
	};

	for (guint i = 0; i < job->set->probes->len; i++) {
		const struct probe *probe = probe_at(job, i);

		if (strcmp(probe->program, bpf_program__name(program)) != 0)
			continue;
		offsets[sites.count] = probe->file_offset;
		cookies[sites.count++] = COOKIE(job->target, probe->argument);
	}
	return attach_sites(program, &sites, own);
}

/* False with errno set. `link` may hold some of the probe's sites even then. */
static bool fill_link(const struct attaching *job, const struct probe *probe, struct link *link)
{
	const struct bpf_program *program = kernel_program(job->kernel, probe->program);
	const char *path = image_held_path(job->set->image);
	const uint64_t cookie = COOKIE(job->target, probe->argument), offset = probe->file_offset;
	struct own_sites own = { kernel_cookies(job->kernel), link->fds };
	bool multi = kernel_uses_multi(job->kernel);

	g_assert(program);
	if (link->usdt) {
		struct usdt_probe wanted = { path, job->pid, probe->provider, probe->usdt, cookie };

		return usdt_sites_attach(program, &wanted,
					 multi || own.cookies ? attach_sites : NULL, &own,
					 &link->libbpf);
	}
	if (multi)
		return attach_multi(job, program, &own);
	if (own.cookies)
		return attach_sites(
			program,
			&(struct uprobe_sites){ path, job->pid, 1, &offset, &cookie, NULL }, &own);

	LIBBPF_OPTS(bpf_uprobe_opts, options, .bpf_cookie = cookie);

	link->libbpf = bpf_program__attach_uprobe_opts(program, job->pid, path, offset, &options);
	return link->libbpf != NULL;
}

/* False with errno set. */
static bool attach_probe(const struct attaching *job, guint index, struct links *links)
{
	const struct probe *probe = probe_at(job, index);

	if (!probe->provider && kernel_uses_multi(job->kernel) &&
	    !is_first_of_its_program(job, index))
		return true;

	struct link *link = g_new0(struct link, 1);

	link->fds = g_array_new(FALSE, FALSE, sizeof(int));
	link->usdt = probe->provider != NULL;
	g_ptr_array_add(links->all, link);
	return fill_link(job, probe, link);
}

/* 0 or an errno. */
static int attach_probes(const struct attaching *job, struct links *links)
{
	bool has_usdt = false;
	int failure = 0;

	for (guint i = 0; i < job->set->probes->len; i++)
		has_usdt |= probe_at(job, i)->provider != NULL;
	if (has_usdt)
		usdt_take(true);
	for (guint i = 0; !failure && i < job->set->probes->len; i++)
		failure = attach_probe(job, i, links) ? 0 : errno;
	if (has_usdt)
		usdt_release();
	return failure;
}

struct links *links_attach(const struct kernel *kernel, const struct probe_set *set, pid_t pid,
			   uint32_t target, struct error *err)
{
	struct attaching job = { kernel, set, pid, target };
	struct links *links = g_new(struct links, 1);

	links->all = g_ptr_array_new();

	int failure = attach_probes(&job, links);

	if (!failure)
		return links;
	if (failure == EPERM || failure == EACCES)
		privileges_fail(err, "attach probes",
				kernel_uses_multi(kernel) ? CAPABILITY(PERFMON)
							  : CAPABILITY(SYS_ADMIN));
	else
		fail(err, "the kernel refused a probe for %s in %s: %s", set->feature,
		     image_name(set->image), g_strerror(failure));
	links_close(links);
	errno = failure;
	return NULL;
}
