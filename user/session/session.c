#include "session/session.h"

#include "base/alarm.h"
#include "base/clock.h"
#include "base/shutdown.h"
#include "diagnose/monitor.h"
#include "output/stream.h"

#include <malloc.h>
#include <signal.h>
#include <stdatomic.h>

/* Each look reads a target's maps, so with more targets it comes less often. */
#define LOOK_EVERY_US G_TIME_SPAN_SECOND
#define LOOK_EVERY_US_A_TARGET (600 * G_TIME_SPAN_MILLISECOND)
#define LOOK_AT_LEAST_EVERY_US ((gint64)(MONITOR_WINDOW_NS / NS_PER_US / 2))

static atomic_int caught_signal, caught_from_terminal;

/* The tracer's timer wakes the loop soon enough, if the signal itself does not. */
static void on_signal(int number, siginfo_t *info, void *context G_GNUC_UNUSED)
{
	caught_from_terminal = info->si_code == SI_KERNEL;
	caught_signal = number;
	shutdown_request((gint64)(monotonic_ns() / NS_PER_US));
}

void session_catch_signals(void)
{
	static const int endings[] = { SIGINT, SIGTERM, SIGHUP };
	/* The same signal again gets the default action. */
	struct sigaction action = { .sa_sigaction = on_signal,
				    .sa_flags = SA_SIGINFO | SA_RESETHAND };
	struct sigaction before;

	for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
		sigaction(endings[i], NULL, &before);
		if (endings[i] != SIGHUP || before.sa_handler != SIG_IGN) /* under nohup */
			sigaction(endings[i], &action, NULL);
	}
	signal(SIGPIPE, SIG_IGN);
}

int session_take_signal(bool *from_terminal)
{
	int number = atomic_exchange(&caught_signal, 0);

	*from_terminal = caught_from_terminal;
	return number;
}

static struct record *attach_of(const struct session *session, const struct record *record)
{
	for (guint i = 0; i < session->attached->len; i++) {
		struct record *attach = session->attached->pdata[i];

		if (attach->target.value == record->target.value)
			return attach;
	}
	return NULL;
}

static void pass_on(struct session *session, struct record *record)
{
	if (session->observe)
		session->observe(record, session->context);
	join_push(session->join, record);
}

/* A final summary has its critical findings at its own head. */
void session_diagnose(struct session *session, struct record *summary)
{
	struct monitor *monitor =
		g_hash_table_lookup(session->monitors, GSIZE_TO_POINTER(summary->target.value));

	monitor_diagnose(monitor, summary);
	if (session->observe_summary)
		session->observe_summary(summary, session->context);
	for (struct record *news;
	     !summary->summary.final && (news = monitor_take_news(monitor, summary));)
		pass_on(session, news);
}

static void take_record(struct record *record, void *context)
{
	struct session *session = context;
	gpointer target = GSIZE_TO_POINTER(record->target.value);

	if (record->type == RECORD_ATTACH) {
		g_ptr_array_add(session->attached, record_share(record));
		g_hash_table_insert(session->monitors, target, monitor_new(record));
		late_names_expect(session->late_names, record);
	}
	if (record->type == RECORD_SUMMARY)
		session_diagnose(session, record);
	if (record->type == RECORD_SUMMARY && record->summary.final) {
		g_ptr_array_remove(session->attached, attach_of(session, record));
		g_hash_table_remove(session->monitors, target);
	}
	pass_on(session, record);
}

/* The output that leads to whichever log the session has. */
struct to_log {
	struct output output;
	struct session *session;
};

static void to_log_write(struct output *output, const struct record *record)
{
	struct log *log = ((struct to_log *)output)->session->log;

	if (log)
		log_write(log, record);
}

static bool to_log_flush(struct output *output)
{
	struct log *log = ((struct to_log *)output)->session->log;

	if (log)
		log_flush(log);
	return true;
}

static int to_log_close(struct output *output)
{
	struct session *session = ((struct to_log *)output)->session;

	if (session->log)
		log_close(g_steal_pointer(&session->log));
	g_free(output);
	return 0;
}

static void flush_records(void *context)
{
	struct session *session = context;

	if (!join_flush(session->join))
		session->ended = true;
}

/* Outputs see the target's `attach` a second time. */
static void take_names(struct record *attach, void *context)
{
	struct session *session = context;
	guint index;

	g_ptr_array_find(session->attached, attach_of(session, attach), &index);
	record_free(session->attached->pdata[index]);
	session->attached->pdata[index] = record_share(attach);
	pass_on(session, attach);
	flush_records(session);
}

bool session_open(struct session *session, struct tracer_config *config, struct error *err)
{
	stream_queue_messages();
	config->sink = (struct tracer_sink){ take_record, flush_records, session };
	session->tracer = tracer_new(config, err);
	if (!session->tracer)
		return false;

	struct to_log to_log = { { to_log_write, to_log_flush, to_log_close }, session };

	session->attached = records_new();
	session->monitors = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)monitor_free);
	session->late_names = late_names_new(session->attached, take_names, session);
	session->join = join_new();
	join_add_output(session->join, g_memdup2(&to_log, sizeof(to_log)));
	return true;
}

struct log *session_switch_log(struct session *session, struct log *log)
{
	struct log *old = session->log;

	tracer_drain(session->tracer);
	session->log = log;
	for (guint i = 0; log && i < session->attached->len; i++)
		log_write(log, session->attached->pdata[i]);
	return old;
}

bool session_start_log(struct session *session, const struct log_settings *settings,
		       struct error *err)
{
	struct log *log = log_new(settings, err);

	if (!log)
		return false;
	session_switch_log(session, log);
	log_start(log);
	return true;
}

static gboolean on_time_up(gpointer data)
{
	struct session *session = data;

	session->ended = true;
	return G_SOURCE_CONTINUE;
}

static gboolean on_interval(gpointer data)
{
	struct session *session = data;

	if (session->ended)
		return G_SOURCE_CONTINUE;
	tracer_drain(session->tracer);
	if (!tracer_summarise(session->tracer, take_record, session))
		alarm_set(session->interval, g_get_monotonic_time() + TRACER_RETRY_US);
	flush_records(session);
	/* A summary's tallies would stay resident in each place that the allocator has put them. */
	malloc_trim(0);
	return G_SOURCE_CONTINUE;
}

static void look_at(struct record *summary, void *session)
{
	session_diagnose(session, summary);
	record_free(summary);
}

static gint64 next_look_us(const struct session *session)
{
	return g_get_monotonic_time() +
	       CLAMP(tracer_target_count(session->tracer) * LOOK_EVERY_US_A_TARGET, LOOK_EVERY_US,
		     LOOK_AT_LEAST_EVERY_US);
}

/* Diagnoses each target from a summary that no output gets. */
static gboolean on_look(gpointer data)
{
	struct session *session = data;

	tracer_drain(session->tracer);

	bool looked = session->ended || tracer_summarise(session->tracer, look_at, session);

	alarm_set(session->look,
		  looked ? next_look_us(session) : g_get_monotonic_time() + TRACER_RETRY_US);
	malloc_trim(0);
	return G_SOURCE_CONTINUE;
}

/* Sets an alarm that is not set to the next multiple of `period_ns` after `start_us`. */
static void keep_periodic(GSource *alarm, int64_t start_us, uint64_t period_ns)
{
	int64_t period_us = (int64_t)(period_ns / NS_PER_US);

	if (period_us && !alarm_is_set(alarm))
		alarm_set(alarm, start_us + ((g_get_monotonic_time() - start_us) / period_us + 1) *
						    period_us);
}

static bool has_run_out(const struct session *session)
{
	return session->end_when_empty &&
	       !(session->expects_more && session->expects_more(session->context)) &&
	       !tracer_target_count(session->tracer);
}

void session_run(struct session *session, uint64_t duration_ns, uint64_t interval_ns)
{
	GSource *time_up = alarm_new(on_time_up, session);
	int64_t start_us = g_get_monotonic_time();
	int64_t end_us = start_us + (int64_t)(duration_ns / NS_PER_US);

	session->interval = alarm_new(on_interval, session);
	session->look = alarm_new(on_look, session);
	alarm_set(session->look, next_look_us(session));
	if (duration_ns) {
		alarm_set(time_up, end_us);
		shutdown_request(end_us);
	}
	while (!session->ended && !caught_signal && !has_run_out(session)) {
		keep_periodic(session->interval, start_us, interval_ns);
		g_main_context_iteration(NULL, TRUE);
	}
	alarm_free(time_up);
	g_clear_pointer(&session->interval, alarm_free);
	g_clear_pointer(&session->look, alarm_free);
}

int session_close(struct session *session)
{
	tracer_stop(session->tracer);
	late_names_free(session->late_names);
	g_ptr_array_unref(session->attached);
	g_hash_table_unref(session->monitors);

	int failure = join_close(g_steal_pointer(&session->join));

	if (!session->tracer_is_in_use)
		tracer_free(g_steal_pointer(&session->tracer));
	return output_status(failure);
}
