#include "output/text/service.h"

#include "model/words.h"
#include "output/text/findings.h"

#define PID_WIDTH 9

static const char *text_at(const json_object *object, const char *key)
{
	const char *text = json_object_get_string(json_object_object_get(object, key));

	return text ? text : "";
}

static long long number_at(const json_object *object, const char *key)
{
	return json_object_get_int64(json_object_object_get(object, key));
}

/* NULL past the list's end. */
static const json_object *item_at(const json_object *object, const char *key, size_t index)
{
	const json_object *list = json_object_object_get(object, key);

	return json_object_is_type(list, json_type_array) ? json_object_array_get_idx(list, index)
							  : NULL;
}

static void put_log(const struct writer *writer, const json_object *log)
{
	if (!json_object_get_boolean(json_object_object_get(log, "on"))) {
		put(writer, "log off");
		end_line(writer);
		return;
	}
	put(writer, "log on: %s, %s", text_at(log, "file"), text_at(log, "format"));
	if (number_at(log, "files"))
		put(writer, ", %lld files of %lld pauses", number_at(log, "files"),
		    number_at(log, "cycles"));
	if (number_at(log, "size_bytes"))
		put(writer, " or %s", SIZE(known((uint64_t)number_at(log, "size_bytes"))));
	put(writer, ", %lld records written, %lld lost", number_at(log, "written"),
	    number_at(log, "lost"));
	if (*text_at(log, "failure"))
		put(writer, "; failing: %s", text_at(log, "failure"));
	end_line(writer);
}

static void put_missed(const struct writer *writer, const json_object *missed)
{
	put(writer, "came and went untraced: %lld with a runtime, %lld too soon to tell",
	    number_at(missed, "with_runtime"), number_at(missed, "unexamined"));
	if (number_at(missed, "lost_events"))
		put(writer, "; %lld forks, execs and exits lost", number_at(missed, "lost_events"));
	end_line(writer);
}

static void put_findings_of(const struct writer *writer, const json_object *target)
{
	const json_object *each;

	for (size_t i = 0; (each = item_at(target, "findings", i)); i++)
		put_finding(writer, "",
			    &(struct finding){
				    text_at(each, "id"), text_at(each, "severity"),
				    text_at(each, "title"), text_at(each, "evidence"),
				    text_at(each, "remedy"),
				    .cost_ns = known((uint64_t)number_at(each, "cost_ns")) });
}

static void put_container(const struct writer *writer, const json_object *target)
{
	if (!*text_at(target, "pod")) {
		put(writer, "%.12s", text_at(target, "container_id"));
		return;
	}
	put(writer, "%s/%s", text_at(target, "namespace"), text_at(target, "pod"));
	if (*text_at(target, "container"))
		put(writer, "/%s", text_at(target, "container"));
}

static void put_status(const struct writer *writer, const json_object *state)
{
	const json_object *each;
	size_t traced = 0;

	while (item_at(state, "targets", traced))
		traced++;
	put(writer, "pid %lld serves %s, tracing %zu", number_at(state, "pid"),
	    text_at(state, "url"), traced);
	end_line(writer);
	put_log(writer, json_object_object_get(state, "log"));
	if (json_object_object_get(state, "missed"))
		put_missed(writer, json_object_object_get(state, "missed"));
	for (size_t i = 0; (each = item_at(state, "targets", i)); i++) {
		put(writer, "%-*lld", PID_WIDTH, number_at(each, "pid"));
		put_column(writer, text_at(each, "runtime"), 8);
		put_column(writer, text_at(each, "collector"), 10);
		put_column(writer, text_at(each, "command"), 20);
		put_container(writer, each);
		end_wrapped(writer, PID_WIDTH);
		put_findings_of(writer, each);
	}
	for (size_t i = 0; (each = item_at(state, "untraced", i)); i++) {
		put(writer, "%-*lldnot traced: %s", PID_WIDTH, number_at(each, "pid"),
		    text_at(each, "reason"));
		end_wrapped(writer, PID_WIDTH);
	}
}

void text_service(const struct style *style, const json_object *state, bool only_log, GString *out)
{
	const struct writer writer = { style, out };

	if (only_log)
		put_log(&writer, json_object_object_get(state, "log"));
	else
		put_status(&writer, state);
}
