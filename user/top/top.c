#include "top/top.h"

#include "base/alarm.h"
#include "base/shutdown.h"
#include "output/stream.h"
#include "session/discovery.h"
#include "session/main_call.h"
#include "session/session.h"
#include "top/compose.h"
#include "top/screen.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <unistd.h>

#define TABLE_AFTER_NS (5 * NS_PER_S)
/* Each refresh reads every target's maps, so with many targets it comes less often. */
#define REFRESH_EVERY_US G_TIME_SPAN_SECOND
#define REFRESH_EVERY_US_A_TARGET (50 * G_TIME_SPAN_MILLISECOND)
#define REFRESH_AFTER_ATTACH_US (300 * G_TIME_SPAN_MILLISECOND)
#define OPEN_PAUSES_EVERY_MS 100

struct top {
	const struct top_config *config;
	struct session session;
	struct discovery *discovery;
	struct roster roster;
	bool traced_any;
	bool ascii;
	bool has_screen;

	/* Only with a screen. */
	struct view view;
	GSource *refresh;
	GSource *redraw;
	gint64 refresh_at_us;
	bool shows_pause;
	bool has_quit;
};

static void refresh_by(struct top *top, gint64 at_us)
{
	if (!top->refresh || (alarm_is_set(top->refresh) && top->refresh_at_us <= at_us))
		return;
	top->refresh_at_us = at_us;
	alarm_set(top->refresh, at_us);
}

/* The session's output. */
struct to_roster {
	struct output output;
	struct top *top;
};

static void take_record(struct output *output, const struct record *record)
{
	struct top *top = ((struct to_roster *)output)->top;

	roster_take(&top->roster, record);
	top->traced_any |= record->type == RECORD_ATTACH;
	if (record->type == RECORD_ATTACH || record->type == RECORD_DETACH)
		refresh_by(top, g_get_monotonic_time() + REFRESH_AFTER_ATTACH_US);
	if (record->type == RECORD_DETACH && top->discovery)
		discovery_recheck(top->discovery, (pid_t)record->pid.value);
}

static int close_output(struct output *output)
{
	g_free(output);
	return 0;
}

static void add_reason(pid_t pid, const char *reason, void *reasons)
{
	g_hash_table_insert(reasons, GINT_TO_POINTER(pid), g_strdup(reason));
}

static void note_untraced(struct top *top)
{
	g_autoptr(GHashTable) reasons = g_hash_table_new_full(NULL, NULL, NULL, g_free);

	discovery_each_untraced(top->discovery, add_reason, reasons);
	roster_set_untraced(&top->roster, reasons);
	top->roster.missed = discovery_missed(top->discovery);
}

static void take_summary(struct record *summary, void *data)
{
	struct top *top = data;

	session_diagnose(&top->session, summary);
	roster_take(&top->roster, summary);
	record_free(summary);
}

static gboolean on_refresh(gpointer data)
{
	struct top *top = data;
	struct tracer *tracer = top->session.tracer;
	gint64 wait_us = (gint64)(top->config->interval_ns / NS_PER_US);

	if (!wait_us)
		wait_us = MAX(REFRESH_EVERY_US,
			      tracer_target_count(tracer) * REFRESH_EVERY_US_A_TARGET);
	tracer_drain(tracer);
	if (tracer_summarise(tracer, take_summary, top)) {
		note_untraced(top);
		roster_expire(&top->roster, g_get_monotonic_time());
		alarm_ring(top->redraw);
	} else {
		wait_us = TRACER_RETRY_US;
	}
	refresh_by(top, g_get_monotonic_time() + wait_us);
	return G_SOURCE_CONTINUE;
}

static void note_open_pause(uint64_t target, uint64_t open_ns, void *data)
{
	struct top *top = data;
	struct entry *entry = roster_target(&top->roster, target);

	if (!entry || open_ns < SHOWN_PAUSE_NS)
		return;
	entry->open_ns = open_ns;
	top->shows_pause = true;
}

static gboolean on_open_pauses(gpointer data)
{
	struct top *top = data;
	bool showed_pause = top->shows_pause;

	top->shows_pause = false;
	for (guint i = 0; i < top->roster.entries->len; i++) {
		struct entry *entry = top->roster.entries->pdata[i];

		entry->open_ns = 0;
	}
	tracer_each_open_pause(top->session.tracer, note_open_pause, top);
	if (showed_pause || top->shows_pause)
		alarm_ring(top->redraw);
	return G_SOURCE_CONTINUE;
}

static gboolean on_redraw(gpointer data)
{
	struct top *top = data;

	for (enum key key; (key = screen_take_key());) {
		top->has_quit |= key == PRESSED_QUIT;
		view_press(&top->view, top->roster.entries, key);
		view_arrange(&top->view, top->roster.entries);
	}
	top->session.ended |= top->has_quit;
	screen_show(compose_frame(&top->view, &top->roster, screen_size()));
	return G_SOURCE_CONTINUE;
}

/* True if the user has seen enough, and so gets no table. */
static bool run_on_screen(struct top *top)
{
	guint timer = g_timeout_add(OPEN_PAUSES_EVERY_MS, on_open_pauses, top);

	top->view = view_initial(top->ascii);
	top->refresh = alarm_new(on_refresh, top);
	top->redraw = alarm_new(on_redraw, top);
	screen_open(top->redraw);
	alarm_ring(top->redraw);
	refresh_by(top, g_get_monotonic_time() + REFRESH_AFTER_ATTACH_US);
	session_run(&top->session, top->config->duration_ns, 0);

	bool was_signalled = session_take_signal(&(bool){ false });

	if (top->has_quit)
		shutdown_request(g_get_monotonic_time());

	bool has_shown = screen_close();

	g_source_remove(timer);
	g_clear_pointer(&top->refresh, alarm_free);
	g_clear_pointer(&top->redraw, alarm_free);
	return top->has_quit || (was_signalled && has_shown);
}

static bool expects_more(void *data)
{
	const struct top *top = data;

	return !top->config->selection.processes || discovery_process_count(top->discovery);
}

static void run_for_table(struct top *top)
{
	top->roster.keeps_ended = true;
	top->session.end_when_empty = true;
	top->session.expects_more = expects_more;
	top->session.context = top;
	tracer_send_events(top->session.tracer, false);
	session_run(&top->session, top->config->duration_ns ?: TABLE_AFTER_NS, 0);
}

static int print_table(struct top *top)
{
	const struct style style = { .width = stream_width(STDOUT_FILENO),
				     .colour = stream_wants_colour(STDOUT_FILENO) &&
					       top->has_screen };
	g_autofree char *text = compose_table(&top->roster, &style, top->ascii);
	int status = output_status(fputs(text, stdout) < 0 || fflush(stdout) ? errno : 0);

	return top->config->selection.processes && !top->traced_any ? EXIT_FAILURE : status;
}

/* Returns whether a table is to be printed, once the session is closed. */
static bool trace(struct top *top)
{
	bool wants_table = true;

	top->has_screen = screen_is_possible();
	if (top->has_screen)
		wants_table = !run_on_screen(top);
	else
		run_for_table(top);
	note_untraced(top);
	main_calls_end();
	top->session.tracer_is_in_use =
		!discovery_stop(g_steal_pointer(&top->discovery), &top->roster.missed);
	return wants_table;
}

int top_run(struct top_config *config)
{
	struct top top = { .config = config };
	const struct to_roster output = { { take_record, output_needs_no_flush, close_output },
					  &top };
	struct error err;

	setlocale(LC_CTYPE, "");
	top.ascii = !g_get_charset(NULL);
	discovery_prepare(&config->tracer.options);
	config->tracer.follow_processes = selection_can_grow(&config->selection);
	config->tracer.watch_open_pauses = isatty(STDOUT_FILENO);
	if (!session_open(&top.session, &config->tracer, &err)) {
		say("%s", err.text);
		return EXIT_FAILURE;
	}
	roster_init(&top.roster);
	top.roster.keeps_ended = !config->tracer.follow_processes;
	join_add_output(top.session.join, g_memdup2(&output, sizeof(output)));
	session_catch_signals();
	top.discovery = discovery_start(top.session.tracer, &config->selection, NULL, &err);
	if (!top.discovery)
		say("%s", err.text);

	int status = top.discovery ? EXIT_SUCCESS : EXIT_FAILURE;
	bool wants_table = top.discovery && trace(&top);

	top.roster.is_closing = true;
	session_close(&top.session);
	if (wants_table)
		status = print_table(&top);
	roster_clear(&top.roster);
	return status;
}
