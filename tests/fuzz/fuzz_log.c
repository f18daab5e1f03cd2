/* The input is a saved log, which goes to every output of `report`. */
#include "output/json.h"
#include "report/page.h"
#include "report/report.h"
#include "report/trace_events.h"
#include "support.h"

#include <stdio.h>
#include <stdlib.h>

static void print(const GPtrArray *accounts)
{
	g_autoptr(GPtrArray) warnings = g_ptr_array_new();
	g_autoptr(GString) out = g_string_new(NULL);

	for (guint i = 0; i < accounts->len; i++) {
		const struct account *account = accounts->pdata[i];

		account_text(account, &(struct format){ .phases = true }, out);
		if (account->summary)
			json_line(account->summary, out);
	}
	g_assert(g_utf8_validate(out->str, (gssize)out->len, NULL) && !strchr(out->str, '\033'));
	page_html(accounts, warnings, out);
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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	FILE *trace = fopen("/dev/null", "we");
	struct ledger *ledger =
		ledger_new(&(struct ledger_options){ .timelines = true, .rebuild = size % 2 });
	struct log_reader reader = ledger_reader(ledger, "input");
	struct error err = { "" };

	ledger_add_output(ledger, trace_events_new(trace));
	if (log_read_bytes(&reader, data, size, &err)) {
		const GPtrArray *accounts = ledger_close(ledger);

		if (accounts->len)
			print(accounts);
	} else {
		g_assert(g_str_has_prefix(err.text, "input:"));
	}
	ledger_free(ledger);
	fclose(trace);
	return 0;
}
