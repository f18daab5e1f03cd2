/* The input is a saved log, which goes to every output of `report`. */
#include "output/json.h"
#include "output/text/comparison.h"
#include "output/text/overview.h"
#include "output/text/text.h"
#include "report/compare.h"
#include "report/listing.h"
#include "report/page/page.h"
#include "report/report.h"
#include "report/trace_events.h"
#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* A second in the middle of the log that is the seed. */
static const struct range range = { 1798234406400000000, 1798234407400000000 };

static void print(struct page *page, struct listing *listing, const GPtrArray *targets)
{
	g_autoptr(GPtrArray) warnings = g_ptr_array_new();
	g_autoptr(GString) out = g_string_new(NULL);
	g_autoptr(GPtrArray) comparisons = compare_targets(targets, targets);
	const struct writer writer = { &(struct style){ .width = 80 }, out };

	g_assert(listing_sort(listing, NULL));
	for (const GPtrArray *records; (records = listing_next(listing));)
		text_lines(writer.style, records->pdata[records->len - 1], out);
	text_comparisons(&writer, comparisons);
	for (guint i = 0; i < targets->len; i++) {
		const struct target_report *target = targets->pdata[i];
		struct section section = section_of(target);

		text_overview(&writer, &section, 1);
		text_section(&(struct style){ .phases = true }, &section, out);
		if (target->summary)
			json_line(NULL, target->summary, out);
	}
	g_assert(g_utf8_validate(out->str, (gssize)out->len, NULL) && !strchr(out->str, '\033'));
	page_html(page, targets, comparisons, warnings, out);
	count_accepted();
}

/* Most changes of a byte break the JSON, so half the time a whole number is replaced. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed)
{
	static const char *const values[] = { "0", "1", "4294967296", "9223372036854775807",
					      "null" };
	const char *value = values[rand_r(&seed) % G_N_ELEMENTS(values)];
	size_t start = rand_r(&seed) % (size + 1), length = strlen(value), end;

	while (++start < size && !(g_ascii_isdigit(data[start]) && strchr(":,[", data[start - 1])))
		;
	for (end = start; end < size && g_ascii_isdigit(data[end]);)
		end++;
	if (rand_r(&seed) % 2 || start >= size || size - (end - start) + length > max_size)
		return LLVMFuzzerMutate(data, size, max_size);
	memmove(data + start + length, data + end, size - end);
	memcpy(data + start, value, length);
	return size - (end - start) + length;
}

static int file_with(const uint8_t *data, size_t size)
{
	int fd = memfd_create("log", MFD_CLOEXEC);

	g_assert(pwrite(fd, data, size, 0) == (ssize_t)size);
	return fd;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	FILE *trace = fopen("/dev/null", "we");
	g_autoptr(page_t) page = page_new();
	g_autoptr(listing_t) listing = listing_new(size % 5 ? 0 : 1000000, NULL);
	struct report *report = report_new(
		&(struct report_options){ .rebuild = size % 2, .range = size % 3 ? &range : NULL });
	struct log_reader reader = report_reader(report, "input");
	struct error err = { "" };

	reader.skims = size % 7 == 0;
	report_add_output(report, listing_output(listing));
	report_add_output(report, page_output(page));
	report_add_output(report, trace_events_new(trace));
	if (log_read_fd(&reader, file_with(data, size), &err)) {
		const GPtrArray *targets = report_close(report);

		if (targets->len)
			print(page, listing, targets);
	} else {
		g_assert(g_str_has_prefix(err.text, "input:"));
	}
	report_free(report);
	fclose(trace);
	return 0;
}
