#include "output/log/recent.h"

#include "base/file.h"

#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#define KEEP_US (60 * G_TIME_SPAN_SECOND)

/* Someone opened the file. */
struct opening {
	gint64 seen_us;
	uint64_t records_before;
};

struct recent {
	int inotify; /* without it, no open is seen, and all that is kept is written again */
	int watch;
	GQueue entries;
	size_t bytes;
	uint64_t added;	 /* since the file was begun */
	guint unchecked; /* how many of the newest */
	GQueue openings; /* those of the last minute, or else the last one; oldest first */
};

static void entry_free(gpointer data)
{
	struct recent_entry *each = data;

	g_free(each->entry);
	g_free(each->header);
	g_free(each);
}

static size_t memory_of(const struct recent_entry *each)
{
	return sizeof(GList) + sizeof(*each) + sizeof(*each->entry) + strlen(each->entry->text);
}

struct recent *recent_new(void)
{
	struct recent *recent = g_new0(struct recent, 1);

	recent->inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	recent->watch = -1;
	return recent;
}

static void forget_all(struct recent *recent)
{
	g_queue_clear_full(&recent->entries, entry_free);
	g_queue_clear_full(&recent->openings, g_free);
	*recent = (struct recent){ .inotify = recent->inotify, .watch = recent->watch };
}

void recent_free(struct recent *recent)
{
	forget_all(recent);
	file_close(&recent->inotify);
	g_free(recent);
}

static bool was_opened(const struct recent *recent)
{
	/* An event for a watched file has no name after it. */
	struct inotify_event event;
	bool opened = false;

	while (read(recent->inotify, &event, sizeof(event)) > 0)
		opened |= event.wd == recent->watch && event.mask & IN_OPEN;
	return opened;
}

void recent_watch(struct recent *recent, int fd)
{
	g_autofree char *held = g_strdup_printf("/proc/self/fd/%d", fd);

	forget_all(recent);
	inotify_rm_watch(recent->inotify, recent->watch);
	recent->watch = inotify_add_watch(recent->inotify, held, IN_OPEN);
}

void recent_add(struct recent *recent, const struct queue_entry *entry, struct queue_entry *header)
{
	struct recent_entry each = { queue_entry_copy(entry), header, g_get_monotonic_time() };

	g_queue_push_tail(&recent->entries, g_memdup2(&each, sizeof(each)));
	recent->bytes += memory_of(&each);
	recent->unchecked++;
	recent->added++;
}

/* An open came at some time since the last check, so it counts as before all written since. */
static void note_opens(struct recent *recent)
{
	struct opening now = { g_get_monotonic_time(), recent->added - recent->unchecked };
	GQueue *openings = &recent->openings;
	struct opening *last = g_queue_peek_tail(openings);
	bool opened = was_opened(recent);

	if (opened && last && last->records_before == now.records_before)
		*last = now;
	else if (opened)
		g_queue_push_tail(openings, g_memdup2(&now, sizeof(now)));
	while (openings->length > 1 &&
	       ((struct opening *)g_queue_peek_head(openings))->seen_us < now.seen_us - KEEP_US)
		g_free(g_queue_pop_head(openings));
}

void recent_checked(struct recent *recent)
{
	gint64 keep_from_us = g_get_monotonic_time() - KEEP_US;
	struct recent_entry *oldest;

	note_opens(recent);
	recent->unchecked = 0;
	while ((oldest = g_queue_peek_head(&recent->entries)) &&
	       (recent->bytes > RECENT_MAX_BYTES || oldest->written_us < keep_from_us)) {
		recent->bytes -= memory_of(oldest);
		entry_free(g_queue_pop_head(&recent->entries));
	}
}

static GPtrArray *take_newest(struct recent *recent, guint count)
{
	GPtrArray *taken = g_ptr_array_new_with_free_func(entry_free);

	g_ptr_array_set_size(taken, (gint)count);
	while (count)
		taken->pdata[--count] = g_queue_pop_tail(&recent->entries);
	forget_all(recent);
	return taken;
}

GPtrArray *recent_take_unchecked(struct recent *recent)
{
	return take_newest(recent, recent->unchecked);
}

/* Any of the openings may be logrotate's, so the earliest counts. */
GPtrArray *recent_take_since_open(struct recent *recent, uint64_t *forgotten)
{
	note_opens(recent);

	const struct opening *earliest = g_queue_peek_head(&recent->openings);
	uint64_t since = recent->added - (earliest ? earliest->records_before : 0);
	guint kept = (guint)MIN(since, recent->entries.length);

	*forgotten = since - kept;
	return take_newest(recent, kept);
}
