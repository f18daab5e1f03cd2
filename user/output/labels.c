#include "output/labels.h"

struct label {
	uint64_t pid;
	bool needed;
	char runtime[];
};

struct labels {
	GHashTable *by_target;
	struct label *ended;
};

struct labels *labels_new(void)
{
	struct labels *labels = g_new0(struct labels, 1);

	labels->by_target = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	return labels;
}

void labels_free(struct labels *labels)
{
	g_hash_table_unref(labels->by_target);
	g_free(labels->ended);
	g_free(labels);
}

static void compare(gpointer target G_GNUC_UNUSED, gpointer known_label, gpointer new_label)
{
	struct label *first = known_label, *second = new_label;

	if (first->pid == second->pid && strcmp(first->runtime, second->runtime) != 0)
		first->needed = second->needed = true;
}

const char *labels_follow(struct labels *labels, const struct record *record)
{
	gpointer target = GSIZE_TO_POINTER(record->target.value);
	struct label *label;

	if (record->type == RECORD_ATTACH && record->description.runtime) {
		size_t size = strlen(record->description.runtime) + 1;

		label = g_malloc0(sizeof(*label) + size);
		label->pid = record->pid.value;
		memcpy(label->runtime, record->description.runtime, size);
		g_hash_table_foreach(labels->by_target, compare, label);
		g_hash_table_insert(labels->by_target, target, label);
	}
	label = g_hash_table_lookup(labels->by_target, target);
	if (label && record->type == RECORD_SUMMARY && record->summary.final) {
		g_hash_table_steal(labels->by_target, target);
		g_free(labels->ended);
		labels->ended = label;
	}
	return label && label->needed ? label->runtime : NULL;
}
