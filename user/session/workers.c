#include "session/workers.h"

#include "base/clock.h"
#include "base/thread.h"
#include "session/main_call.h"

/* One worker in each pool keeps one set of symbol tables in memory, unless it takes this long. */
#define SLOW_AFTER_US (G_TIME_SPAN_SECOND / 2)
#define HUNG_AFTER_US (5 * G_TIME_SPAN_SECOND)
#define MAX_WORKERS 256
/* A program whose attach takes this much CPU time would keep short-lived processes waiting. */
#define SLOW_PROGRAM_NS (20 * NS_PER_MS)

/* False if it need not be examined. */
static bool begin(struct discovery *discovery, struct candidate *candidate,
		  struct examination *examination)
{
	struct fingerprint now = { 0 };
	bool alive = scan_fingerprint(candidate->pid, &now);

	HOLD(&discovery->lock);
	uint64_t identity = candidate->fingerprint.identity ?: now.identity;
	bool changed =
		alive && identity == now.identity && candidate_take_fingerprint(candidate, &now);

	if (discovery->stopping || candidate->ended || !(changed || candidate->must_examine))
		return false;
	candidate->must_examine = false;
	candidate->due_at_us = NEVER;
	candidate->begun_at_us = g_get_monotonic_time();
	examination->identity = identity;
	examination->wait_for_loader =
		candidate->held_at_us ? candidate->maybe_loading : !candidate_is_settled(candidate);
	g_ptr_array_add(discovery->in_progress, candidate);
	return true;
}

static void conclude(struct discovery *discovery, struct candidate *candidate, enum outcome outcome,
		     const struct examination *found, uint64_t cpu_ns)
{
	HOLD(&discovery->lock);

	/* After an exec meanwhile, this tells nothing of the new program. */
	if (candidate->started_at_us > candidate->begun_at_us)
		return;
	candidate_conclude(candidate, outcome, found, !discovery->follower);
	if (candidate->program) {
		struct program *program = candidates_program(discovery, candidate->program);

		program->has_runtime |= found->has_runtime;
		program->survives_fork |= found->survives_fork;
		if (found->is_traced && cpu_ns > SLOW_PROGRAM_NS)
			program->is_slow = true;
	}
}

static void end_turn(struct discovery *discovery, struct candidate *candidate)
{
	HOLD(&discovery->lock);

	candidate->with_worker = false;
	if (candidate->ended)
		candidates_count_if_missed(discovery, candidate);
	candidate_plan_next_check(candidate);
	candidates_schedule(discovery, candidate);
	if (g_ptr_array_remove_fast(discovery->in_progress, candidate) && discovery->stopping)
		g_cond_broadcast(&discovery->changed);
}

static void drain_events(void *follower)
{
	follower_drain(follower);
}

static void work(gpointer data, gpointer context)
{
	struct discovery *discovery = context;
	struct candidate *candidate = data;
	struct examination examination = { .pid = candidate->pid };

	if (begin(discovery, candidate, &examination)) {
		uint64_t before_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
		enum outcome outcome = examine(discovery->tracer, &examination);

		/* An exec makes an attach fail, and is no fault to report. */
		if (outcome == OUTCOME_FAILED && discovery->follower)
			main_call(drain_events, discovery->follower);
		conclude(discovery, candidate, outcome, &examination,
			 clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns);
	}
	end_turn(discovery, candidate);
	candidate_unref(candidate);
}

void workers_start(struct discovery *discovery)
{
	for (int pool = 0; pool < POOL_COUNT; pool++)
		discovery->workers[pool] = g_thread_pool_new(work, discovery, 1, FALSE, NULL);
}

static enum pool pool_for(struct discovery *discovery, const struct candidate *candidate)
{
	bool is_new = candidate->held_at_us || candidate->program;

	return is_new && !candidates_program(discovery, candidate->program)->is_slow ? POOL_QUICK
										     : POOL_SLOW;
}

void workers_give(struct discovery *discovery, struct candidate *candidate)
{
	candidate->with_worker = true;
	g_thread_pool_push(discovery->workers[pool_for(discovery, candidate)],
			   candidate_ref(candidate), NULL);
}

void workers_replace_slow(struct discovery *discovery)
{
	HOLD(&discovery->lock);
	int workers = 1;

	for (guint i = 0; i < discovery->in_progress->len; i++) {
		struct candidate *candidate = discovery->in_progress->pdata[i];
		gint64 taken_us = g_get_monotonic_time() - candidate->begun_at_us;

		workers += taken_us > SLOW_AFTER_US;
		if (taken_us <= HUNG_AFTER_US)
			continue;
		candidate_set_reason(candidate,
				     "reading it hangs; is one of its filesystems frozen?");
		candidate->has_result = true;
		candidate->result = HOLD_DONE;
		candidates_schedule(discovery, candidate);
	}
	for (int pool = 0; pool < POOL_COUNT; pool++)
		g_thread_pool_set_max_threads(discovery->workers[pool], MIN(workers, MAX_WORKERS),
					      NULL);
}
