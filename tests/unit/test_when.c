/* --since and --until as people type them, in a zone that has summer time. */
#include "cli/when.h"
#include "report/json_read.h"
#include "support.h"

#include <stdlib.h>

#define ZONE "CET-1CEST,M3.5.0,M10.5.0/3"
#define LOG_BEGIN "2026-01-30T22:00:00+01:00"
#define LOG_END "2026-01-31T09:00:00+01:00"

static uint64_t ns_of(const char *text)
{
	uint64_t ns;

	assert_true(rfc3339_read(text, NULL, &ns));
	return ns;
}

/* The range in words, or the error. */
static struct words range_in(const char *begin, const char *end, const char *since_text,
			     const char *until_text)
{
	struct when since, until;
	struct range range;
	struct error err;
	struct words words;

	assert_true(parse_when("--since", since_text, &since));
	assert_true(parse_when("--until", until_text, &until));
	if (when_range(&since, &until, (struct range){ ns_of(begin), ns_of(end) }, &range, &err))
		return range_words(range);
	g_strlcpy(words.text, err.text, sizeof(words.text));
	return words;
}

static void every_spelling_of_an_instant_gives_the_same(void **state G_GNUC_UNUSED)
{
	static const char *const texts[] = {
		"2026-01-31T02:12:00Z",
		"2026-01-31t02:12:00.000000000z",
		"2026-01-31T03:12:00+01:00",
		"2026-01-30T21:12-0500",
		"2026-01-31 03:12:00,0 +01",
		"2026-01-31 02:12:00 UTC",
		"2026-01-31 03:12",
		"2026/1/31 3:12",
		" 03:12\r\n",
		"3:12:00.000",
		"3:12 AM",
		"02:12Z",
		"5h48m",
		"5h 48min",
		"348m ago",
		"-5.8h",
	};

	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		assert_string_equal(range_in(LOG_BEGIN, LOG_END, texts[i], NULL).text,
				    "from 2026-01-31T03:12:00+01:00 on");
}

static void a_time_of_day_is_the_latest_in_the_log(void **state G_GNUC_UNUSED)
{
	static const char *const cases[][5] = {
		{ LOG_BEGIN, LOG_END, "11:50pm", "0:10:05.314",
		  "from 2026-01-30T23:50:00+01:00 to 2026-01-31T00:10:05.314+01:00" },
		{ LOG_BEGIN, LOG_END, "08:50", "09:30",
		  "from 2026-01-31T08:50:00+01:00 to 2026-01-31T09:30:00+01:00" },
		{ LOG_BEGIN, LOG_END, "18:00", "10:00",
		  "from 2026-01-30T18:00:00+01:00 to 2026-01-31T10:00:00+01:00" },
		{ LOG_BEGIN, LOG_END, NULL, "23:00", "up to 2026-01-30T23:00:00+01:00" },
		{ LOG_BEGIN, LOG_END, NULL, "09:30", "up to 2026-01-31T09:30:00+01:00" },
		{ LOG_BEGIN, LOG_END, "2026-01-31", "1h",
		  "from 2026-01-31T00:00:00+01:00 to 2026-01-31T08:00:00+01:00" },
		{ LOG_BEGIN, LOG_END, "1d", NULL, "from 2026-01-30T09:00:00+01:00 on" },
		{ LOG_BEGIN, LOG_END, "03:30", "03:00", "is not before --until, 2026-01-31T03:00" },
		{ LOG_BEGIN, LOG_END, "03:30", "03:30", "is not before --until, 2026-01-31T03:30" },
		{ "2026-01-20T00:00:00Z", LOG_END, "03:00", "03:30",
		  "from 2026-01-31T03:00:00+01:00 to 2026-01-31T03:30:00+01:00" },
		{ "2026-01-20T00:00:00Z", LOG_END, "2026-01-25 03:00", "03:30",
		  "from 2026-01-25T03:00:00+01:00 to 2026-01-25T03:30:00+01:00" },
		{ "2026-01-20T00:00:00Z", LOG_END, "03:00", "2026-01-25 03:30",
		  "from 2026-01-25T03:00:00+01:00 to 2026-01-25T03:30:00+01:00" },
		{ "2026-03-28T00:00:00Z", "2026-03-29T08:00:00Z", "23:00", "04:00",
		  "from 2026-03-28T23:00:00+01:00 to 2026-03-29T04:00:00+02:00" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
		assert_contains(range_in(cases[i][0], cases[i][1], cases[i][2], cases[i][3]).text,
				cases[i][4]);
}

static void what_is_ambiguous_or_impossible_is_refused(void **state G_GNUC_UNUSED)
{
	static const char *const texts[] = {
		"",	      "10",	    "0312",	  "24:00",	"03:60",
		"2026-02-30", "01/02/2026", "1969-12-31", "9999-01-01", "03:12 CST",
		"yesterday",  "1h30",	    "5\xff",
	};
	struct when when;

	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		if (parse_when("--since", texts[i], &when))
			fail_msg("\"%s\" was accepted", texts[i]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_spelling_of_an_instant_gives_the_same),
		cmocka_unit_test(a_time_of_day_is_the_latest_in_the_log),
		cmocka_unit_test(what_is_ambiguous_or_impossible_is_refused),
	};

	setenv("TZ", ZONE, 1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
