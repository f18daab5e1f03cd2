#include "model/phase_path.h"

#include "model/histogram.h"

#define UNNAMED "(unnamed)"
#define SEPARATOR " > "
/* Deeper than any runtime's phases. A log may claim anything. */
#define MAX_DEPTH 16

char *phase_path_text(const char *parent, const char *name)
{
	name = name ? name : UNNAMED;
	return parent ? g_strconcat(parent, SEPARATOR, name, NULL) : g_strdup(name);
}

char **phase_path_names(const char *path)
{
	return g_strsplit(path ?: "", SEPARATOR, MAX_DEPTH);
}

struct node {
	const struct histogram *histogram;
	char *path;
	struct node *first_part;
	struct node *next;
	bool has_parent;
};

static void add_rows(GArray *rows, const struct node *top, bool is_orphan)
{
	const struct node *open[MAX_DEPTH] = { top };
	unsigned int depth = 0;

	for (;;) {
		struct phase_row row = { open[depth]->histogram, depth, is_orphan && !depth };

		g_array_append_val(rows, row);
		if (open[depth]->first_part && depth + 1 < MAX_DEPTH) {
			open[depth + 1] = open[depth]->first_part;
			depth++;
			continue;
		}
		while (depth && !open[depth]->next)
			depth--;
		if (!depth)
			return;
		open[depth] = open[depth]->next;
	}
}

/* The nodes are longest first, so this goes backwards, and puts each at the head of its list. */
static void link_parts(struct node *nodes, size_t count)
{
	g_autoptr(GHashTable) by_path = g_hash_table_new(g_str_hash, g_str_equal);

	for (size_t i = count; i-- > 0;)
		if (nodes[i].histogram->parent || !nodes[i].histogram->level.value)
			g_hash_table_insert(by_path, nodes[i].path, &nodes[i]);
	for (size_t i = count; i-- > 0;) {
		const char *path = nodes[i].histogram->parent;
		struct node *parent = path ? g_hash_table_lookup(by_path, path) : NULL;

		if (!parent)
			continue;
		nodes[i].has_parent = true;
		nodes[i].next = parent->first_part;
		parent->first_part = &nodes[i];
	}
}

GArray *phase_rows(const struct summary *summary, size_t limit, size_t *more)
{
	g_autofree struct node *nodes = g_new0(struct node, summary->histograms.count);
	GArray *rows = g_array_new(FALSE, FALSE, sizeof(struct phase_row));
	size_t count = 0, all = 0;

	for (size_t i = 0; i < summary->histograms.count; i++) {
		const struct histogram *phase = &summary->histograms.items[i];

		if (!histogram_is(phase, HISTOGRAM_PHASE) || all++ >= limit)
			continue;
		nodes[count].histogram = phase;
		nodes[count++].path = phase_path_text(phase->parent, phase->label);
	}
	link_parts(nodes, count);
	for (int orphans = 0; orphans <= 1; orphans++)
		for (size_t i = 0; i < count; i++)
			if (!nodes[i].has_parent &&
			    orphans == (nodes[i].histogram->level.value > 0))
				add_rows(rows, &nodes[i], orphans);
	for (size_t i = 0; i < count; i++)
		g_free(nodes[i].path);
	*more = all - rows->len;
	return rows;
}

char *phase_row_label(const struct phase_row *row)
{
	const struct histogram *phase = row->histogram;
	const char *suffix = phase->concurrent ? " (concurrent)" : "";
	/* A log from before the parents were kept has only levels. */
	const char *parent = phase->parent ? phase->parent : "...";
	g_autofree char *name = phase_path_text(row->is_orphan ? parent : NULL, phase->label);

	if (!row->depth)
		return g_strconcat(name, suffix, NULL);
	return g_strdup_printf("%*s- %s%s", 2 * ((int)row->depth - 1), "", name, suffix);
}
