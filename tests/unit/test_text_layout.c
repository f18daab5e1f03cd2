/* Records with extreme names and figures, as text of any width. */
#include "support.h"

#include "output/text/text.h"
#include "output/text/wrap.h"

#include <gctrace/translate.h>
#include <string.h>

#define UNWRAPPED 100000
#define MS UINT64_C(1000000)

static const char *const names[] = {
	"G1CollectForAllocation",
	"/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod0123456789_abcdef.slice/"
	"cri-containerd-0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef.scope",
	"注文処理スレッド注文処理スレッド注文処理スレッド注文処理スレッド注文処理スレッド注文処理x",
};

static char *text_of(const struct record *record, const struct style *style)
{
	GString *out = g_string_new(NULL);

	text_lines(style, record, out);
	return g_string_free(out, FALSE);
}

static struct record *record_of(enum record_type type)
{
	struct record *record = record_new(type);

	record->pid = known(4194303);
	return record;
}

static struct record *young_pause(const char *gc_cause, enum gctrace_delay cause)
{
	struct record *record = record_of(RECORD_PAUSE);
	struct collection *young = record_keep(record, g_new0(struct collection, 1));

	*young = (struct collection){ .kind = "young", .cause = gc_cause };
	young->figures[FIGURE_HEAP_BEFORE] = known(74000000);
	young->figures[FIGURE_HEAP_AFTER] = known(6100000);
	record->pause =
		(struct pause){ .gc = true, .duration_ns = known(9 * MS), .ttsp_ns = known(6820) };
	record->pause.why.ns[GCTRACE_DELAY_RUNQUEUE] = known(2 * MS);
	record->pause.why.ns[cause] = known(7 * MS);
	*RECORD_APPEND(record, record->pause.gc_ids) = 123456;
	*RECORD_APPEND(record, record->pause.collections) = young;
	return record;
}

static struct record *named_pause(const char *name, enum gctrace_delay cause)
{
	struct record *record = young_pause(name, cause);
	struct pause *pause = &record->pause;

	for (int i = 0; i < 7; i++)
		*RECORD_APPEND(record, pause->gc_ids) = UINT32_MAX;
	pause->requester = name;
	*RECORD_APPEND(record, pause->requester_stack) = name;
	*RECORD_APPEND(record, pause->why.waits) =
		(struct long_wait){ .cause = record_translate(record, gctranslate_delay, cause),
				    .cgroup = name };
	return record;
}

static struct record *named_summary(const char *name)
{
	struct record *record = record_of(RECORD_SUMMARY);
	struct summary *summary = &record->summary;
	const struct maybe most = known(UINT64_MAX);

	*RECORD_APPEND(record, summary->findings) =
		(struct finding){ name, "warning", name, name, name, .cost_ns = most };
	*RECORD_APPEND(record, summary->unchecked) = (struct unchecked){ name, name };
	*RECORD_APPEND(record, summary->histograms) =
		(struct histogram){ "pause", name, .count = most, .sum_ns = most };
	*RECORD_APPEND(record, summary->counts[COUNT_REQUESTERS]) =
		(struct count_row){ .operation = name, .thread = name, .count = known(1) };
	*RECORD_APPEND(record, summary->rankings) = (struct ranking){ "stacks", name, most };
	*RECORD_APPEND(record, summary->allocations.sites) =
		(struct allocation){ .class = name, .bytes = most, .samples = known(1) };
	return record;
}

static GPtrArray *records_named(const char *name)
{
	static const enum record_type descriptions[] = { RECORD_ATTACH, RECORD_INFO,
							 RECORD_PROCESS };
	GPtrArray *records = records_new();
	struct record *stall = record_of(RECORD_STALL), *heap = record_of(RECORD_HEAP);

	for (size_t i = 0; i < G_N_ELEMENTS(descriptions); i++) {
		struct record *record = record_of(descriptions[i]);

		record->description = (struct description){ .runtime = name, .command = name };
		*RECORD_APPEND(record, record->description.unavailable) =
			(struct unavailable){ "phases", name };
		g_ptr_array_add(records, record);
	}
	stall->stall = (struct stall){ .kind = name, .thread = name, .duration_ns = known(MS) };
	heap->heap.growth_ns = known(MS);
	RECORD_APPEND(heap, heap->heap.classes)->name = name;
	g_ptr_array_add(records, stall);
	g_ptr_array_add(records, heap);
	g_ptr_array_add(records, named_pause(name, GCTRACE_DELAY_THROTTLED));
	g_ptr_array_add(records, named_summary(name));
	return records;
}

static int widest_line(const char *text)
{
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
	int widest = 0;

	for (char **line = lines; *line; line++)
		widest = MAX(widest, columns_of(*line));
	return widest;
}

/* However it is split across lines. */
static guint times_said(const char *text, const char *name)
{
	g_auto(GStrv) words = g_strsplit_set(text, " \n", -1);
	g_autofree char *joined = g_strjoinv("", words);
	g_auto(GStrv) between = g_strsplit(joined, name, -1);

	return g_strv_length(between) - 1;
}

static void check_every_width(const struct record *record, const char *name)
{
	g_autofree char *whole = text_of(record, &(struct style){ .width = UNWRAPPED });

	assert_true(times_said(whole, name) > 0);
	assert_in_range(widest_line(whole), 1, 600);
	for (unsigned int width = 1; width <= 140; width++) {
		const struct style style = { width, .pids = width % 2, .colour = width % 3 == 0 };
		g_autofree char *text = text_of(record, &style);

		/* A wide character takes two columns, wherever it is put. */
		if ((width > 3 && widest_line(text) > (int)width) || strchr(text, KEPT_SPACE) ||
		    times_said(text, name) < times_said(whole, name) ||
		    !g_utf8_validate(text, -1, NULL))
			fail_msg("in %u columns:\n%s", width, text);
	}
}

static void no_line_is_too_wide_and_no_name_is_lost(void **state G_GNUC_UNUSED)
{
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		g_autoptr(GPtrArray) records = records_named(names[i]);

		for (guint j = 0; j < records->len; j++)
			check_every_width(records->pdata[j], names[i]);
	}
}

static void check_first_line(const struct record *pause, enum gctrace_delay cause)
{
	char words[GCTRANSLATE_MAX];

	gctranslate_delay_words(words, sizeof(words), cause);
	g_strlcat(words, " 7.00ms", sizeof(words));
	for (unsigned int i = 2 * 80; i <= 2 * 130; i++) {
		g_autofree char *text = text_of(pause, &(struct style){ i / 2, .pids = i % 2 });

		*strchr(text, '\n') = '\0';
		assert_contains(text, " 9.00ms ");
		assert_contains(text, words);
	}
}

static void the_first_cause_is_whole_on_the_pauses_own_line(void **state G_GNUC_UNUSED)
{
	for (unsigned int cause = 0; cause < GCTRACE_DELAY_UNEXPLAINED; cause++) {
		g_autoptr(record_t) usual = young_pause("G1 Evacuation Pause", cause);

		check_first_line(usual, cause);
		for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
			g_autoptr(record_t) pause = named_pause(names[i], cause);

			check_first_line(pause, cause);
		}
	}
}

static void the_usual_pause_takes_one_line_by_default_and_two_at_80(void **state G_GNUC_UNUSED)
{
	g_autoptr(record_t) pause = young_pause("G1 Evacuation Pause", GCTRACE_DELAY_RUNNING);
	g_autofree char *wide = text_of(pause, &(struct style){ 0 });
	g_autofree char *narrow = text_of(pause, &(struct style){ .width = 80 });

	assert_string_equal(strchr(wide, ' '),
			    " 123456 Young (G1 Evacuation Pause)   9.00ms 6.82us  70.6M>5.82M  "
			    "running 7.00ms, waiting for a CPU 2.00ms\n");
	assert_string_equal(strchr(narrow, ' '),
			    " 123456 Young (G1 Evacuation Pause) 9.00ms  running 7.00ms,\n"
			    "                    heap 70.6M>5.82M, TTSP 6.82us       "
			    "waiting for a CPU 2.00ms\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_line_is_too_wide_and_no_name_is_lost),
		cmocka_unit_test(the_first_cause_is_whole_on_the_pauses_own_line),
		cmocka_unit_test(the_usual_pause_takes_one_line_by_default_and_two_at_80),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
