#include "serve/service.h"

#include "model/words.h"
#include "output/json.h"
#include "serve/control.h"
#include "session/main_call.h"
#include "session/session.h"

#include <inttypes.h>
#include <unistd.h>

#define CATCH_UP_WAIT_US G_TIME_SPAN_SECOND
#define LOG_CHANGE_WAIT_US (6 * G_TIME_SPAN_SECOND)
#define LOG_CHANGE_WAIT_AT_EXIT_US (500 * G_TIME_SPAN_MILLISECOND)

/* Static, because a thread that hangs on a disk may outlive service_run(). */
static struct {
	struct log_settings log_defaults;
	struct session session;
	struct metrics *metrics;
	struct discovery *discovery;
	struct http *http;
	struct control *control;
	GAsyncQueue *log_turn; /* has an item while nobody is changing the log */
	uint64_t earlier_logs_lost;
	bool follows_processes;
} service;

static void observe_summary(const struct record *summary, void *context G_GNUC_UNUSED)
{
	metrics_observe(service.metrics, summary);
}

static void observe(const struct record *record, void *context G_GNUC_UNUSED)
{
	const struct description *about = &record->description;

	if (record->type != RECORD_SUMMARY)
		metrics_observe(service.metrics, record);
	if (record->type == RECORD_ATTACH) {
		g_autofree char *pod = kubernetes_path(&about->kubernetes);

		say("pid %" PRIu64 ": tracing %s (%s)%s%s", record->pid.value, about->command,
		    about->runtime, pod ? " in " : "", pod ?: "");
	}
	if (record->type == RECORD_FINDING)
		say("pid %" PRIu64 ": CRITICAL %s (%s). %s %s", record->pid.value,
		    record->finding.title, record->finding.id, record->finding.evidence,
		    record->finding.remedy);
	if (record->type != RECORD_DETACH || !service.discovery)
		return;
	say("pid %" PRIu64 ": no longer traced (%s)", record->pid.value, record->detach.reason);
	discovery_recheck(service.discovery, (pid_t)record->pid.value);
}

static void add_summary(struct record *summary, void *scrape)
{
	session_diagnose(&service.session, summary);
	scrape_add(scrape, service.metrics, summary);
	record_free(summary);
}

static void collect(void *out)
{
	struct log_state log = { .lost = 0 };

	if (service.session.log)
		log_get_state(service.session.log, &log);

	struct exporter_state state = {
		.untraced = discovery_each_untraced(service.discovery, NULL, NULL),
		.missed = discovery_missed(service.discovery),
		.log_lost = service.earlier_logs_lost + log.lost,
		.log_failing = *log.failure.text,
	};
	struct scrape *scrape = scrape_new(service.metrics, &state);

	if (tracer_summarise(service.session.tracer, add_summary, scrape))
		*(struct scrape **)out = scrape;
	else
		scrape_free(scrape);
}

static struct scrape *on_scrape(void)
{
	struct scrape *scrape = NULL;

	while (main_call(collect, &scrape) && !scrape)
		g_usleep(TRACER_RETRY_US);
	return scrape;
}

static json_object *describe_log(void)
{
	struct log_state log;

	if (!service.session.log)
		return JSON_OBJECT({ "on", json_object_new_boolean(false) });
	log_get_state(service.session.log, &log);
	return JSON_OBJECT({ "on", json_object_new_boolean(true) }, { "file", json_text(log.path) },
			   { "format", json_text(log.format->name) },
			   { "files", json_count(log.files) }, { "cycles", json_count(log.cycles) },
			   { "size_bytes", log.files ? json_count(log.size_bytes) : NULL },
			   { "written", json_count(log.written) }, { "lost", json_count(log.lost) },
			   { "failure", *log.failure.text ? json_text(log.failure.text) : NULL });
}

static void add_untraced(pid_t pid, const char *reason, void *list)
{
	json_object_array_add(
		list, JSON_OBJECT({ "pid", json_count(pid) }, { "reason", json_text(reason) }));
}

static void keep_findings(struct record *summary, void *by_target)
{
	session_diagnose(&service.session, summary);
	g_hash_table_insert(by_target, GSIZE_TO_POINTER(summary->target.value),
			    json_findings(summary));
	record_free(summary);
}

/* `findings` is NULL for a target that is ending. */
static json_object *describe_target(const struct record *attach, json_object *findings)
{
	const struct description *about = &attach->description;

	return JSON_OBJECT(
		{ "pid", json_count(attach->pid.value) }, { "runtime", json_text(about->runtime) },
		{ "collector", json_text(about->collector) },
		{ "command", json_text(about->command) },
		{ "container_id", json_text(about->container_id) },
		{ "pod_uid", json_text(about->pod_uid) },
		{ "namespace", json_text(about->kubernetes.pod_namespace) },
		{ "pod", json_text(about->kubernetes.pod) },
		{ "container", json_text(about->kubernetes.container) },
		{ "findings", json_object_get(json_object_object_get(findings, "findings")) },
		{ "unchecked", json_object_get(json_object_object_get(findings, "unchecked")) });
}

static json_object *describe_missed(void)
{
	struct missed missed = discovery_missed(service.discovery);

	return JSON_OBJECT({ "with_runtime", json_count(missed.with_runtime) },
			   { "unexamined", json_count(missed.unexamined) },
			   { "lost_events", json_count(missed.lost_events) });
}

static void put_json(gpointer object)
{
	json_object_put(object);
}

/* Leaves `out` alone while a name is being looked up. */
static void describe(void *out)
{
	g_autoptr(GHashTable) findings = g_hash_table_new_full(NULL, NULL, NULL, put_json);

	if (!tracer_summarise(service.session.tracer, keep_findings, findings))
		return;

	json_object *targets = json_object_new_array(), *untraced = json_object_new_array();

	for (guint i = 0; i < service.session.attached->len; i++) {
		const struct record *attach = service.session.attached->pdata[i];

		json_object_array_add(
			targets,
			describe_target(attach,
					g_hash_table_lookup(
						findings, GSIZE_TO_POINTER(attach->target.value))));
	}
	discovery_each_untraced(service.discovery, add_untraced, untraced);
	*(json_object **)out =
		JSON_OBJECT({ "type", json_text("serve") }, { "pid", json_count(getpid()) },
			    { "url", json_text(http_url(service.http)) }, { "log", describe_log() },
			    { "targets", targets }, { "untraced", untraced },
			    { "missed", service.follows_processes ? describe_missed() : NULL });
}

struct log_change {
	struct log *log; /* the new one, and then the old */
	uint64_t lost;	 /* by the old one, and not yet counted */
};

static void count_lost(void *data)
{
	service.earlier_logs_lost += ((const struct log_change *)data)->lost;
}

/* Without a log nobody reads events, so the kernel need not send them. */
static void switch_log(void *data)
{
	struct log_change *change = data;
	struct log_state old = { .lost = 0 };

	tracer_send_events(service.session.tracer, change->log != NULL);
	change->log = session_switch_log(&service.session, change->log);
	if (change->log)
		log_get_state(change->log, &old);
	change->lost = old.lost;
	count_lost(change);
}

static void drain(void *caught_up)
{
	*(bool *)caught_up = tracer_drain(service.session.tracer);
}

/* So that what happened before a change of the log goes to the old one. */
static void catch_up(void)
{
	gint64 deadline_us = g_get_monotonic_time() + CATCH_UP_WAIT_US;
	bool caught_up = false;

	while (main_call(drain, &caught_up) && !caught_up && g_get_monotonic_time() < deadline_us)
		g_usleep(TRACER_RETRY_US);
}

/* The new log queues its records until the old is closed, since they may share their files. */
static bool change_log(const struct control_request *request, struct error *err)
{
	struct log_settings settings = request->log;
	struct log *log = NULL;

	settings.pid = service.log_defaults.pid;
	settings.style = service.log_defaults.style;
	if (!settings.format)
		settings.format = service.log_defaults.format;
	if (geteuid() != 0) {
		settings.uid = geteuid();
		settings.gid = getegid();
	}
	if (request->verb == REQUEST_LOG_ON && !(log = log_new(&settings, err)))
		return false;
	catch_up();

	struct log_change change = { log, 0 };
	bool switched = main_call(switch_log, &change);

	if (change.log)
		change.lost = log_close(change.log) - change.lost;
	if (switched && log)
		log_start(log);
	main_call(count_lost, &change);
	return switched || fail(err, "gctrace serve is stopping");
}

static bool take_log_turn(guint64 wait_us)
{
	return g_async_queue_timeout_pop(service.log_turn, wait_us) != NULL;
}

static json_object *on_request(const struct control_request *request, struct error *err)
{
	json_object *state = NULL;

	if (request->verb != REQUEST_STATUS) {
		if (!take_log_turn(LOG_CHANGE_WAIT_US)) {
			fail(err, "an earlier change of the log is still waiting for its disk");
			return NULL;
		}

		bool changed = change_log(request, err);

		g_async_queue_push(service.log_turn, &service);
		if (!changed)
			return NULL;
	}
	while (main_call(describe, &state) && !state)
		g_usleep(TRACER_RETRY_US);
	if (!state)
		fail(err, "gctrace serve is stopping");
	return state;
}

/* The log comes last, as it replaces a file that another gctrace serve may be using. */
static bool start(const struct service_config *config, struct error *err)
{
	service.control = control_listen(config->control_path, on_request, err);
	service.http = service.control
			       ? http_start(&config->address, (struct routes){ on_scrape }, err)
			       : NULL;
	if (!service.http ||
	    (config->log.pattern && !session_start_log(&service.session, &config->log, err)))
		return false;
	tracer_send_events(service.session.tracer, service.session.log != NULL);
	service.discovery = discovery_start(service.session.tracer, &config->selection, NULL, err);
	if (service.discovery)
		say("serving %s", http_url(service.http));
	return service.discovery;
}

static void stop(void)
{
	main_calls_end();
	g_clear_pointer(&service.control, control_close);
	g_clear_pointer(&service.http, http_stop);
	if (!take_log_turn(LOG_CHANGE_WAIT_AT_EXIT_US))
		service.session.log = NULL;
	if (service.discovery)
		service.session.tracer_is_in_use =
			!discovery_stop(g_steal_pointer(&service.discovery), NULL);
	session_close(&service.session);
	metrics_free(service.metrics);
}

int service_run(struct service_config *config)
{
	struct error err;

	discovery_prepare(&config->tracer.options);
	config->tracer.follow_processes = selection_can_grow(&config->selection);
	service.follows_processes = config->tracer.follow_processes;
	service.log_defaults = config->log;
	service.session.observe = observe;
	service.session.observe_summary = observe_summary;
	if (!session_open(&service.session, &config->tracer, &err)) {
		say("%s", err.text);
		return EXIT_FAILURE;
	}
	service.metrics = metrics_new();
	service.log_turn = g_async_queue_new();
	g_async_queue_push(service.log_turn, &service);
	session_catch_signals();

	bool started = start(config, &err);

	if (started)
		session_run(&service.session, 0, config->interval_ns);
	else
		say("%s", err.text);
	stop();
	return started ? EXIT_SUCCESS : EXIT_FAILURE;
}
