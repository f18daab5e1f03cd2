#include "cli/when.h"

#include "base/clock.h"
#include "cli/options.h"
#include "cli/values.h"
#include "report/json_read.h"

#include <stdlib.h>
#include <string.h>

/* Further apart than this, 03:30 and 03:00 were more likely swapped than meant a day apart. */
#define LONGEST_NIGHT_NS (12 * 3600 * NS_PER_S)

static const char pattern[] =
	"^(?:(?<year>\\d{4})[-/](?<month>\\d\\d?)[-/](?<day>\\d\\d?)(?:$|T|_|\\s+))?"
	"(?:(?<hour>\\d\\d?):(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d+))?)?"
	"\\s*(?<half>[ap]m)?\\s*(?:(?<utc>Z|UTC|GMT)|(?<offset>[-+]\\d\\d(?::?\\d\\d)?))?)?$";

/* Empty if the text does not have that part. */
static struct words part_of(const GMatchInfo *match, const char *name)
{
	g_autofree char *text = g_match_info_fetch_named(match, name);
	struct words part;

	g_strlcpy(part.text, text ?: "", sizeof(part.text));
	return part;
}

#define PART(name) (part_of(match, name).text)
#define NUMBER(name) strtol(PART(name), NULL, 10)

static void read_clock(const GMatchInfo *match, struct when *when)
{
	long hour = NUMBER("hour");

	if (*PART("half") && hour <= 12)
		hour = hour % 12 + (g_ascii_tolower(*PART("half")) == 'p' ? 12 : 0);
	g_snprintf(when->clock, sizeof(when->clock), "%02ld:%02ld:%02ld.%.9s%s", hour,
		   NUMBER("minute"), NUMBER("second"), *PART("fraction") ? PART("fraction") : "0",
		   *PART("utc") ? "Z" : PART("offset"));
}

static bool clock_on(const struct when *when, const char *date, uint64_t *ns)
{
	g_autoptr(GTimeZone) local = g_time_zone_new_local();
	g_autofree char *text = g_strconcat(date, "T", when->clock, NULL);

	return rfc3339_read(text, local, ns);
}

static bool read_calendar(const char *option, const char *text, const GMatchInfo *match,
			  struct when *when)
{
	/* Any day will do to check a time of day. */
	char date[64] = "2001-01-15";

	read_clock(match, when);
	when->kind = *PART("year") ? WHEN_INSTANT : WHEN_TIME_OF_DAY;
	if (when->kind == WHEN_INSTANT)
		g_snprintf(date, sizeof(date), "%04ld-%02ld-%02ld", NUMBER("year"), NUMBER("month"),
			   NUMBER("day"));
	return clock_on(when, date, &when->ns) ||
	       usage_error("%s: \"%s\" is no %s", option, text,
			   when->kind == WHEN_INSTANT
				   ? "year, month, day and time that exist, from 1970 to 2261"
				   : "time of day from 00:00 to 23:59:59");
}

bool parse_when(const char *option, const char *text, struct when *out)
{
	*out = (struct when){ .kind = WHEN_OPEN };
	if (!text)
		return true;

	g_autofree char *bare = g_strstrip(g_strdup(text));
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	if (*bare && g_regex_match(regex, bare, 0, &match))
		return read_calendar(option, text, match, out);
	if (g_str_has_suffix(bare, " ago"))
		bare[strlen(bare) - strlen(" ago")] = '\0';
	out->kind = WHEN_BEFORE_END;
	return read_time_span(bare + (*bare == '-'), &out->ns) ||
	       usage_error("%s: \"%s\" is not a time; write it as 03:12, \"2026-01-31 03:12:05\", "
			   "2026-01-31T03:12:05Z, or 10m for that long before the log's end",
			   option, text);
}

bool when_depends_on_log(const struct when *when)
{
	return when->kind == WHEN_TIME_OF_DAY || when->kind == WHEN_BEFORE_END;
}

static struct words day_of(uint64_t ns, int days_later)
{
	g_autoptr(GDateTime) time = g_date_time_new_from_unix_local((gint64)(ns / NS_PER_S));
	g_autoptr(GDateTime) moved = g_date_time_add_days(time, days_later);
	g_autofree char *date = g_date_time_format(moved, "%F");
	struct words day;

	g_strlcpy(day.text, date, sizeof(day.text));
	return day;
}

/* The times that a clock shows `when` nearest to an instant: up to it, and after it. */
static struct range nearest(const struct when *when, uint64_t to_ns)
{
	struct range around = ALL_TIME;

	/* Its zone may be a day ahead of the local one, or behind. */
	for (int day = -2; day <= 2; day++) {
		uint64_t ns;

		if (!clock_on(when, day_of(to_ns, day).text, &ns))
			continue;
		if (ns <= to_ns)
			around.since_ns = MAX(around.since_ns, ns);
		else
			around.until_ns = MIN(around.until_ns, ns);
	}
	return around;
}

static uint64_t fixed_instant(const struct when *when, struct range log, uint64_t if_open_ns)
{
	if (when->kind == WHEN_BEFORE_END)
		return log.until_ns - MIN(when->ns, log.until_ns);
	return when->kind == WHEN_INSTANT ? when->ns : if_open_ns;
}

static uint64_t until_after(const struct when *until, uint64_t since_ns, struct range log)
{
	struct range around = nearest(until, since_ns);
	bool log_passes_midnight =
		strcmp(day_of(log.until_ns, 0).text, day_of(since_ns, 0).text) > 0;
	bool is_that_day = !strcmp(day_of(around.until_ns, 0).text, day_of(since_ns, 0).text);

	if (around.since_ns < since_ns &&
	    (is_that_day || log_passes_midnight || around.until_ns - since_ns <= LONGEST_NIGHT_NS))
		return around.until_ns;
	return around.since_ns;
}

static uint64_t only_until(const struct when *until, struct range log)
{
	struct range around = nearest(until, log.until_ns);

	/* "Up to 03:30" of a log from 03:00 to 03:20 is all of it. */
	if (around.since_ns <= log.since_ns &&
	    around.until_ns - log.until_ns < log.since_ns - around.since_ns)
		return around.until_ns;
	return around.since_ns;
}

/* Of two that are outside the log, the nearer one is meant. */
static uint64_t since_before(const struct when *since, uint64_t until_ns, struct range log)
{
	struct range around = nearest(since, MIN(until_ns, log.until_ns));

	if (around.since_ns < log.since_ns && until_ns == UINT64_MAX &&
	    around.until_ns - log.until_ns < log.since_ns - around.since_ns)
		return around.until_ns;
	return around.since_ns;
}

bool when_range(const struct when *since, const struct when *until, struct range log,
		struct range *out, struct error *err)
{
	*out = (struct range){ fixed_instant(since, log, 0),
			       fixed_instant(until, log, UINT64_MAX) };
	if (since->kind == WHEN_TIME_OF_DAY)
		out->since_ns = since_before(since, out->until_ns, log);
	if (until->kind == WHEN_TIME_OF_DAY)
		out->until_ns = since->kind == WHEN_OPEN ? only_until(until, log)
							 : until_after(until, out->since_ns, log);
	return out->since_ns < out->until_ns ||
	       fail(err, "--since, %s, is not before --until, %s", INSTANT(out->since_ns),
		    INSTANT(out->until_ns));
}
