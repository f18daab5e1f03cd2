#include "report/contents.h"

#include <sys/types.h>

#define MAX_PIDS 100000
#define MAX_PIDS_NAMED 6

static int pid_order(gconstpointer a, gconstpointer b, gpointer unused G_GNUC_UNUSED)
{
	return (a > b) - (a < b);
}

void contents_init(struct contents *contents)
{
	contents->span = contents->chosen_span = NO_TIME;
	contents->commands = g_tree_new_full(pid_order, NULL, NULL, g_free);
	contents->silent_pids = g_array_new(FALSE, FALSE, sizeof(uint64_t));
}

void contents_clear(struct contents *contents)
{
	g_tree_unref(contents->commands);
	g_array_unref(contents->silent_pids);
}

bool contents_have_pid(const struct contents *contents, uint64_t pid)
{
	return g_tree_lookup_node(contents->commands, GSIZE_TO_POINTER(pid)) != NULL;
}

void contents_add(struct contents *contents, const struct record *record, bool is_of_chosen_pid)
{
	bool is_attach = record->type == RECORD_ATTACH;
	/* A trace that writes few events or none may have no other record of its begin. */
	bool is_in_span = !is_attach || record->description.filters.summary_only ||
			  record->description.filters.slower_than_ns.value;

	if (is_in_span)
		range_include(&contents->span, range_of(record));
	if (is_in_span && is_of_chosen_pid)
		range_include(&contents->chosen_span, range_of(record));
	if ((is_attach || !contents_have_pid(contents, record->pid.value)) &&
	    g_tree_nnodes(contents->commands) < MAX_PIDS)
		g_tree_insert(contents->commands, GSIZE_TO_POINTER(record->pid.value),
			      is_attach ? g_strdup(record->description.command) : NULL);
}

char *contents_text(const struct contents *contents)
{
	int count = g_tree_nnodes(contents->commands);
	GString *text = g_string_new(count == 1 ? "pid" : "pids");
	GTreeNode *node = g_tree_node_first(contents->commands);

	for (int i = 0; node && i < MAX_PIDS_NAMED; i++, node = g_tree_node_next(node)) {
		const char *command = g_tree_node_value(node);

		g_string_append_printf(text, "%s %zu", i ? "," : "",
				       GPOINTER_TO_SIZE(g_tree_node_key(node)));
		if (command)
			g_string_append_printf(text, " (%.40s)", command);
	}
	if (node)
		g_string_append_printf(text, " and %d more", count - MAX_PIDS_NAMED);
	if (contents->span.until_ns)
		g_string_append_printf(text, ", %s", RANGE(contents->span));
	return g_string_free(text, FALSE);
}

bool pids_have(const GArray *pids, uint64_t pid)
{
	for (guint i = 0; i < pids->len; i++)
		if ((uint64_t)g_array_index(pids, pid_t, i) == pid)
			return true;
	return false;
}
