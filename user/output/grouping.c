/*
 * To the queue, a command is one target: the records of all its workers go under the id of the
 * first. So the events that the queue drops are counted in the summary that is shown.
 */
#include "output/grouping.h"

#include "model/merge.h"
#include "output/group.h"

#include <inttypes.h>

/* Any further commands share one summary. */
#define MAX_COMMANDS 64
#define OTHER_COMMANDS "other commands"
#define WORKERS_NAMED_AT_ONCE 8

struct command {
	char *name;
	struct maybe target;
	uint64_t attached;
	struct group ended;
	struct group so_far; /* while an interval's summaries come in: those that ended, and them */
};

struct member {
	struct command *command;
	struct record *unsaid_header; /* or NULL */
};

struct grouping {
	struct queue *queue;
	const struct format *format;
	struct style style;
	GPtrArray *commands;
	GHashTable *members; /* by target, until its final summary */
	bool in_interval;
};

static void command_free(gpointer data)
{
	struct command *command = data;

	record_free(command->ended.summary);
	record_free(command->so_far.summary);
	g_free(command->name);
	g_free(command);
}

static void member_free(gpointer member)
{
	record_free(((struct member *)member)->unsaid_header);
	g_free(member);
}

struct grouping *grouping_new(struct queue *queue, const struct format *format,
			      const struct style *style)
{
	struct grouping *grouping = g_new(struct grouping, 1);

	*grouping = (struct grouping){
		.queue = queue,
		.format = format,
		.style = *style,
		.commands = g_ptr_array_new_with_free_func(command_free),
		.members = g_hash_table_new_full(NULL, NULL, NULL, member_free),
	};
	return grouping;
}

void grouping_free(struct grouping *grouping)
{
	g_hash_table_unref(grouping->members);
	g_ptr_array_unref(grouping->commands);
	g_free(grouping);
}

static struct command *command_named(const struct grouping *grouping, const char *name)
{
	for (guint i = 0; i < grouping->commands->len; i++)
		if (!strcmp(((const struct command *)grouping->commands->pdata[i])->name, name))
			return grouping->commands->pdata[i];
	return NULL;
}

static char *name_of(const struct description *about)
{
	if (!about->command || g_strcmp0(about->command, about->runtime) == 0)
		return g_strdup(about->runtime);
	return g_strdup_printf("%s on %s", about->command, about->runtime);
}

static struct command *command_for(struct grouping *grouping, const struct record *attach)
{
	const struct description *about = &attach->description;
	g_autofree char *own = name_of(about);
	const char *name = grouping->commands->len < MAX_COMMANDS ? own : OTHER_COMMANDS;
	struct command *command = command_named(grouping, own) ?: command_named(grouping, name);

	if (command)
		return command;
	command = g_new0(struct command, 1);
	command->name = g_strdup(name);
	command->target = attach->target;
	g_ptr_array_add(grouping->commands, command);
	return command;
}

/* Without the columns' heads, which the command's first worker has brought. */
static void say_header(struct grouping *grouping, struct member *member)
{
	g_autoptr(record_t) header = g_steal_pointer(&member->unsaid_header);

	if (!header)
		return;

	g_autoptr(GString) text = g_string_new(NULL);

	header->description.filters.summary_only = true;
	grouping->format->record(&grouping->style, header, text);
	queue_add_text(grouping->queue, text->str);
}

static void add_member(struct grouping *grouping, const struct record *attach)
{
	struct member *member = g_new0(struct member, 1);

	member->command = command_for(grouping, attach);
	g_hash_table_insert(grouping->members, GSIZE_TO_POINTER(attach->target.value), member);
	if (!member->command->attached++) {
		queue_add(grouping->queue, &grouping->style, attach);
		return;
	}
	member->unsaid_header = record_share(attach);
	if (member->command->attached <= WORKERS_NAMED_AT_ONCE)
		say_header(grouping, member);
}

/* With names that came late. */
static void replace_header(struct grouping *grouping, struct member *member,
			   const struct record *attach)
{
	bool was_said = !member->unsaid_header;

	record_free(member->unsaid_header);
	member->unsaid_header = record_share(attach);
	if (was_said)
		say_header(grouping, member);
}

static void begin_interval(struct grouping *grouping)
{
	for (guint i = 0; i < grouping->commands->len; i++) {
		struct command *command = grouping->commands->pdata[i];

		record_free(command->so_far.summary);
		command->so_far = command->ended;
		if (command->ended.summary)
			command->so_far.summary = record_share(command->ended.summary);
	}
	grouping->in_interval = true;
}

static void add_summary(struct grouping *grouping, struct member *member,
			const struct record *record)
{
	struct command *command = member->command;

	if (record->summary.final) {
		group_add(&command->ended, record);
		g_hash_table_remove(grouping->members, GSIZE_TO_POINTER(record->target.value));
		return;
	}
	if (!grouping->in_interval)
		begin_interval(grouping);
	group_add(&command->so_far, record);
}

static bool is_uneventful_end(const struct record *record)
{
	return record->type == RECORD_DETACH && !record->detach.signal.known &&
	       !record->detach.exit_code.value;
}

void grouping_add(struct grouping *grouping, const struct style *style, const struct record *record)
{
	struct member *member =
		g_hash_table_lookup(grouping->members, GSIZE_TO_POINTER(record->target.value));

	grouping->style = *style;
	if (member && record->type == RECORD_ATTACH) {
		replace_header(grouping, member, record);
	} else if (record->type == RECORD_ATTACH) {
		add_member(grouping, record);
	} else if (member && record->type == RECORD_SUMMARY) {
		add_summary(grouping, member, record);
	} else if (member && !(member->unsaid_header && is_uneventful_end(record))) {
		struct record shown = *record;

		say_header(grouping, member);
		shown.target = member->command->target;
		queue_add(grouping->queue, &grouping->style, &shown);
	}
}

static const struct group *group_of(const struct command *command, bool final)
{
	return final ? &command->ended : &command->so_far;
}

static int worst_first(gconstpointer first, gconstpointer second, gpointer final)
{
	const struct record *a = group_of(*(struct command *const *)first, final)->summary;
	const struct record *b = group_of(*(struct command *const *)second, final)->summary;
	uint64_t a_ns = a ? summary_cost_ns(&a->summary) : 0;
	uint64_t b_ns = b ? summary_cost_ns(&b->summary) : 0;

	return (a_ns < b_ns) - (a_ns > b_ns);
}

static void write_summary(const struct grouping *grouping, const struct command *command,
			  bool final)
{
	const struct group *group = group_of(command, final);

	if (!group->summary)
		return;

	g_autofree char *together =
		g_strdup_printf("%s, %" PRIu64 " processes", command->name, group->workers);
	struct style style = grouping->style;
	struct record shown = *group->summary;

	style.runtime = grouping->commands->len > 1 ? command->name : NULL;
	if (group->workers > 1) {
		style.pids = false;
		style.runtime = together;
		style.group = group;
	}
	shown.target = command->target;
	shown.summary.final = final;
	queue_add(grouping->queue, &style, &shown);
}

static void write_summaries(struct grouping *grouping, bool final)
{
	g_ptr_array_sort_with_data(grouping->commands, worst_first, GINT_TO_POINTER(final));
	for (guint i = 0; i < grouping->commands->len; i++)
		write_summary(grouping, grouping->commands->pdata[i], final);
}

void grouping_flush(struct grouping *grouping)
{
	if (grouping->in_interval)
		write_summaries(grouping, false);
	grouping->in_interval = false;
}

void grouping_end(struct grouping *grouping)
{
	write_summaries(grouping, true);
}
