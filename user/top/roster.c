#include "top/roster.h"

#include "process/container.h"
#include "process/process.h"

#include <string.h>

void roster_init(struct roster *roster)
{
	*roster = (struct roster){ g_ptr_array_new_with_free_func((GDestroyNotify)entry_free),
				   .by_target = g_hash_table_new(NULL, NULL) };
}

void roster_clear(struct roster *roster)
{
	g_hash_table_unref(roster->by_target);
	g_ptr_array_unref(roster->entries);
}

struct entry *roster_target(const struct roster *roster, uint64_t target)
{
	return g_hash_table_lookup(roster->by_target, GSIZE_TO_POINTER(target));
}

static bool may_go(const struct roster *roster, const struct entry *entry)
{
	return entry->detach && entry->summary && entry->summary->summary.final &&
	       entry->serial != roster->shown_serial;
}

static gint64 goes_at_us(const struct entry *entry)
{
	return entry->ended_at_us + (entry_has_failed(entry) ? FAILED_STAYS_US : ENDED_STAYS_US);
}

static void limit_ended(struct roster *roster)
{
	struct entry *next = NULL;
	unsigned int count = 0;

	for (guint i = 0; i < roster->entries->len; i++) {
		struct entry *entry = roster->entries->pdata[i];

		if (!may_go(roster, entry))
			continue;
		count++;
		if (!next || goes_at_us(entry) < goes_at_us(next))
			next = entry;
	}
	if (count <= MAX_ENDED)
		return;
	g_ptr_array_remove(roster->entries, next);
	roster->crowded_out++;
}

void roster_expire(struct roster *roster, gint64 now_us)
{
	for (guint i = roster->entries->len; !roster->keeps_ended && i-- > 0;) {
		const struct entry *entry = roster->entries->pdata[i];

		if (may_go(roster, entry) && goes_at_us(entry) <= now_us)
			g_ptr_array_remove_index(roster->entries, i);
	}
}

void roster_take(struct roster *roster, const struct record *record)
{
	gpointer target = GSIZE_TO_POINTER(record->target.value);
	struct entry *entry = roster_target(roster, record->target.value);

	if (entry && record->type == RECORD_ATTACH) { /* with names that came late */
		record_free(entry->about);
		entry->about = record_share(record);
	} else if (record->type == RECORD_ATTACH) {
		entry = entry_new(record);
		g_ptr_array_add(roster->entries, entry);
		g_hash_table_insert(roster->by_target, target, entry);
	}
	if (!entry || (record->type == RECORD_DETACH && roster->is_closing &&
		       !strcmp(record->detach.reason, "stopped")))
		return;
	entry_take(entry, record);
	if (record->type == RECORD_SUMMARY && record->summary.final) {
		g_hash_table_remove(roster->by_target, target);
		limit_ended(roster);
	}
}

/* It reads only files that never wait for the process. */
static struct entry *untraced_entry(pid_t pid, const char *reason)
{
	g_autoptr(record_t) about = record_new(RECORD_PROCESS);
	g_autoptr(process_t) process = process_open(pid, NULL);
	g_autofree char *cgroups = process ? process_read_file(process, "cgroup", NULL) : NULL;

	about->pid = known((uint64_t)pid);
	about->description.command = process ? record_keep(about, process_command(process)) : NULL;
	container_describe(cgroups, about);

	struct entry *entry = entry_new(about);

	entry->untraced_reason = g_strdup(reason);
	return entry;
}

static void add_untraced(gpointer pid, gpointer reason, gpointer entries)
{
	g_ptr_array_add(entries, untraced_entry(GPOINTER_TO_INT(pid), reason));
}

void roster_set_untraced(struct roster *roster, GHashTable *reasons)
{
	for (guint i = roster->entries->len; i-- > 0;) {
		struct entry *entry = roster->entries->pdata[i];
		gpointer pid = GINT_TO_POINTER(entry->about->pid.value);

		if (!entry->untraced_reason)
			continue;
		g_free(entry->untraced_reason);
		entry->untraced_reason = g_strdup(g_hash_table_lookup(reasons, pid));
		if (!g_hash_table_remove(reasons, pid))
			g_ptr_array_remove_index(roster->entries, i);
	}
	g_hash_table_foreach(reasons, add_untraced, roster->entries);
}
