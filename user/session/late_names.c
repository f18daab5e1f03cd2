#include "session/late_names.h"

#include "base/alarm.h"
#include "base/job.h"
#include "process/pod_names.h"

#define LEAST_WAIT_US (100 * G_TIME_SPAN_MILLISECOND)
#define LONGEST_WAIT_US G_TIME_SPAN_MINUTE

struct late_names {
	const GPtrArray *attached;
	void (*found)(struct record *attach, void *context);
	void *context;
	GSource *alarm;
	gint64 newest_us; /* when the last target came without its names */
	struct job *job;
	GPtrArray *queries; /* the job's: records that have only a target and its ids */
};

static void look_up(void *data)
{
	const GPtrArray *queries = data;

	for (guint i = 0; i < queries->len; i++)
		pod_names_find(queries->pdata[i]);
}

static void start_job(struct late_names *names)
{
	g_autoptr(GPtrArray) queries = records_new();

	for (guint i = 0; i < names->attached->len; i++) {
		const struct record *attach = names->attached->pdata[i];
		const struct kubernetes *ids = &attach->description.kubernetes;

		if (!pod_names_are_missing(&attach->description))
			continue;

		struct record *query = record_new(RECORD_ATTACH);

		query->target = attach->target;
		query->description.kubernetes.pod_uid = record_text(query, ids->pod_uid);
		query->description.kubernetes.container_id = record_text(query, ids->container_id);
		g_ptr_array_add(queries, query);
	}
	if (!queries->len)
		return;
	names->queries = g_steal_pointer(&queries);
	names->job =
		job_start(look_up, names->queries, (GDestroyNotify)g_ptr_array_unref, names->alarm);
}

static void take_answer(const struct late_names *names, const struct record *query)
{
	const struct kubernetes *answer = &query->description.kubernetes;

	for (guint i = 0; answer->pod && i < names->attached->len; i++) {
		const struct record *attach = names->attached->pdata[i];

		if (attach->target.value != query->target.value ||
		    (attach->description.kubernetes.pod && !answer->container))
			continue;

		struct record *named = record_share(attach);
		struct kubernetes *known = &named->description.kubernetes;

		known->pod_namespace = record_text(named, answer->pod_namespace);
		known->pod = record_text(named, answer->pod);
		known->container = record_text(named, answer->container);
		names->found(named, names->context);
		return;
	}
}

static gboolean on_alarm(gpointer data)
{
	struct late_names *names = data;
	gint64 now_us = g_get_monotonic_time();

	if (!names->job) {
		start_job(names);
	} else if (job_is_done(names->job)) {
		for (guint i = 0; i < names->queries->len; i++)
			take_answer(names, names->queries->pdata[i]);
		g_clear_pointer(&names->job, job_release);
		alarm_set(names->alarm, now_us + CLAMP((now_us - names->newest_us) / 2,
						       LEAST_WAIT_US, LONGEST_WAIT_US));
	}
	return G_SOURCE_CONTINUE;
}

struct late_names *late_names_new(const GPtrArray *attached,
				  void (*found)(struct record *attach, void *context),
				  void *context)
{
	struct late_names *names = g_new(struct late_names, 1);

	*names = (struct late_names){ attached, found, context,
				      .alarm = alarm_new(on_alarm, names) };
	return names;
}

void late_names_free(struct late_names *names)
{
	g_clear_pointer(&names->job, job_release);
	alarm_free(names->alarm);
	g_free(names);
}

void late_names_expect(struct late_names *names, const struct record *attach)
{
	gint64 now_us = g_get_monotonic_time();

	if (!pod_names_are_missing(&attach->description))
		return;
	/* Not put off again by each of a stream of new targets. */
	if (!names->job &&
	    (!alarm_is_set(names->alarm) || now_us - names->newest_us > LEAST_WAIT_US))
		alarm_set(names->alarm, now_us + LEAST_WAIT_US);
	names->newest_us = now_us;
}
