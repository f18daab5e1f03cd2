#include "report/folder.h"

#include "base/file.h"
#include "report/log_reader.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_NAMED 10

const char *cannot_read_because(int failure)
{
	return failure == EACCES && geteuid() != 0
		       ? "Permission denied; a log is its owner's alone, so use sudo"
		       : g_strerror(failure);
}

static bool stop_at_first(struct record *record, struct log_reader *reader G_GNUC_UNUSED,
			  struct error *err)
{
	record_free(record);
	return fail(err, "one is enough");
}

/* These quote records, and a trace would take long to search. NULL if it is neither. */
static const char *kind_of_report(int fd)
{
	char head[64] = "";

	if (pread(fd, head, sizeof(head) - 1, 0) < 0)
		return NULL;
	if (!g_ascii_strncasecmp(head, "<!doctype", strlen("<!doctype")))
		return "a page";
	return *head == '{' && strstr(head, "\"traceEvents\"") ? "a trace" : NULL;
}

bool file_is_a_log(const char *path, struct error *why)
{
	struct log_reader reader = { .name = path, .take = stop_at_first };
	scoped_fd fd = file_open_at(AT_FDCWD, path);

	if (fd < 0)
		return fail(why, "%s: %s", path,
			    errno == EINVAL ? "it is not a regular file"
					    : cannot_read_because(errno));

	const char *kind = kind_of_report(fd);

	if (kind)
		return fail(why, "%s: it is %s", path, kind);
	if (log_read_fd(&reader, dup(fd), why))
		fail(why, "%s: it holds no records", path);
	return reader.records > 0;
}

struct entry {
	char *path;
	struct stat status;
};

static void entry_clear(gpointer entry)
{
	g_free(((struct entry *)entry)->path);
}

/* The numbers of a rotated set wrap, and logrotate's count backwards. */
static int oldest_first(gconstpointer first, gconstpointer second)
{
	const struct entry *a = first, *b = second;
	const struct timespec *at = &a->status.st_mtim, *bt = &b->status.st_mtim;

	if (at->tv_sec != bt->tv_sec)
		return at->tv_sec < bt->tv_sec ? -1 : 1;
	return (int)(at->tv_nsec - bt->tv_nsec) ?: strverscmp(a->path, b->path);
}

static bool list(const char *folder, GArray *entries, struct error *err)
{
	DIR *stream = opendir(folder);

	if (!stream)
		return fail(err, "%s: %s", folder, cannot_read_because(errno));
	for (const struct dirent *each; (each = readdir(stream));) {
		if (!strcmp(each->d_name, ".") || !strcmp(each->d_name, ".."))
			continue;

		struct entry entry = { .path = g_build_filename(folder, each->d_name, NULL) };

		/* If this fails, so will the open, which says why. */
		stat(entry.path, &entry.status);
		g_array_append_val(entries, entry);
	}
	closedir(stream);
	g_array_sort(entries, oldest_first);
	return true;
}

bool folder_find_logs(const char *folder, GPtrArray *paths, GPtrArray *warnings, struct error *err)
{
	g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(struct entry));
	unsigned int logs = 0, others = 0, denied = 0;

	g_array_set_clear_func(entries, entry_clear);
	if (!list(folder, entries, err))
		return false;
	for (guint i = 0; i < entries->len; i++) {
		struct entry *entry = &g_array_index(entries, struct entry, i);
		struct error why;

		if (S_ISDIR(entry->status.st_mode)) {
			fail(&why, "%s: it is a folder; name it too if it holds logs", entry->path);
		} else if (file_is_a_log(entry->path, &why)) {
			g_ptr_array_add(paths, g_steal_pointer(&entry->path));
			logs++;
			continue;
		} else if (faccessat(AT_FDCWD, entry->path, R_OK, AT_EACCESS) && errno == EACCES) {
			denied++;
		}
		if (++others <= MAX_NAMED)
			g_ptr_array_add(warnings, g_strconcat("passed over ", why.text, NULL));
	}
	if (others > MAX_NAMED)
		g_ptr_array_add(warnings,
				g_strdup_printf("passed over %u more in %s%s", others - MAX_NAMED,
						folder, denied ? "; some need sudo" : ""));
	if (logs)
		return true;
	if (denied)
		return fail(err, "%s: %s", folder, cannot_read_because(EACCES));
	return fail(err, "%s has no log; save one with `gctrace -p PID --json --log FILE`", folder);
}
