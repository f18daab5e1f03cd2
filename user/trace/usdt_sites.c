/* The linker's --wrap puts this between libbpf's USDT code and its code for one uprobe. */
#include "trace/usdt_sites.h"

#include <errno.h>
#include <glib.h>

struct collected {
	GArray *file_offsets;
	GArray *semaphore_offsets;
	GArray *cookies; /* libbpf's own: the number of the site's argument spec */
};

static _Thread_local const struct collected *collecting;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__typeof__(bpf_program__attach_uprobe_opts) __real_bpf_program__attach_uprobe_opts;
__typeof__(bpf_program__attach_uprobe_opts) __wrap_bpf_program__attach_uprobe_opts;

struct bpf_link *__wrap_bpf_program__attach_uprobe_opts(const struct bpf_program *program,
							pid_t pid, const char *path, size_t offset,
							const struct bpf_uprobe_opts *options)
{
	if (!collecting)
		return __real_bpf_program__attach_uprobe_opts(program, pid, path, offset, options);

	uint64_t file_offset = offset, semaphore_offset = options->ref_ctr_offset;

	g_array_append_val(collecting->file_offsets, file_offset);
	g_array_append_val(collecting->semaphore_offsets, semaphore_offset);
	g_array_append_vals(collecting->cookies, &options->bpf_cookie, 1);
	/* To libbpf that is no error, and a link with nothing to remove. */
	errno = 0;
	return NULL;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

bool usdt_sites_attach(const struct bpf_program *program, const struct usdt_probe *probe,
		       sites_fn attach, void *context, struct bpf_link **link)
{
	LIBBPF_OPTS(bpf_usdt_opts, options, .usdt_cookie = probe->cookie);
	g_autoptr(GArray) offsets = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	g_autoptr(GArray) semaphores = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	g_autoptr(GArray) cookies = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	const struct collected collected = { offsets, semaphores, cookies };

	collecting = attach ? &collected : NULL;
	*link = bpf_program__attach_usdt(program, probe->pid, probe->path, probe->provider,
					 probe->name, &options);
	collecting = NULL;
	if (!*link || !attach || !offsets->len)
		return *link != NULL;

	struct uprobe_sites sites = {
		.path = probe->path,
		.pid = probe->pid,
		.count = offsets->len,
		.file_offsets = (const uint64_t *)offsets->data,
		.cookies = (const uint64_t *)cookies->data,
		.semaphore_offsets = (const uint64_t *)semaphores->data,
	};

	return attach(program, &sites, context);
}
