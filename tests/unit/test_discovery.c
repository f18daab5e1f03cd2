/* What the main thread may find between two steps of a worker's turn. */
#include "support.h"

#include "base/thread.h"
#include "session/discovery.h"
#include "session/workers.h"

/* An event comes during the examination, and the alarm rings before the worker's turn has ended. */
static struct candidate *conclude_while_scheduled(struct discovery *discovery)
{
	HOLD(&discovery->lock);
	struct candidate *candidate = candidates_find_or_add(discovery, G_MAXINT);

	candidate->with_worker = true;
	candidate_examine_now(candidate);
	candidates_schedule(discovery, candidate);
	candidate_conclude(candidate, OUTCOME_NO_RUNTIME, &(struct examination){ 0 }, false);
	assert_true(candidate->has_result);
	return candidate_ref(candidate);
}

static void a_result_is_dropped_if_no_launcher_waits_for_it(void **state G_GNUC_UNUSED)
{
	g_autoptr(GPtrArray) none = g_ptr_array_new();
	struct discovery *discovery =
		discovery_start(NULL, &(struct selection){ .processes = none }, NULL, NULL);

	while (discovery_process_count(discovery))
		g_usleep(1000);

	struct candidate *candidate = conclude_while_scheduled(discovery);

	g_main_context_iteration(NULL, FALSE);
	assert_true(discovery_stop(discovery, NULL));
	assert_false(candidate->has_result);
	candidate_unref(candidate);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_result_is_dropped_if_no_launcher_waits_for_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
