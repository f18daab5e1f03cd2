#include "output/text/length_chart.h"

#include <inttypes.h>

#define OCTAVES (BUCKET_COUNT / BUCKET_STEPS)
#define BAR_START 28
#define BAR_WIDTH 40

struct bars {
	uint64_t counts[OCTAVES];
	uint64_t most;
	unsigned int first;
	unsigned int end;
};

static struct bars bars_of(const struct tally *pauses)
{
	struct bars bars = { 0 };

	for (unsigned int i = 0; i < BUCKET_COUNT; i++) {
		unsigned int octave = i / BUCKET_STEPS;

		if (!pauses->counts[i])
			continue;
		if (!bars.end)
			bars.first = octave;
		bars.end = octave + 1;
		bars.counts[octave] += pauses->counts[i];
		bars.most = MAX(bars.most, bars.counts[octave]);
	}
	return bars;
}

unsigned int length_chart_lines(const struct tally *pauses)
{
	struct bars bars = bars_of(pauses);

	return bars.end - bars.first;
}

void put_length_chart(const struct writer *writer, const struct tally *pauses, const char *block)
{
	struct bars bars = bars_of(pauses);
	int width = CLAMP(line_width(writer) - BAR_START, 1, BAR_WIDTH);

	for (unsigned int octave = bars.first; octave < bars.end; octave++) {
		uint64_t count = bars.counts[octave];
		uint64_t lower_ns = octave ? bucket_upper_ns(octave * BUCKET_STEPS - 1) : 0;
		uint64_t upper_ns = bucket_upper_ns((octave + 1) * BUCKET_STEPS - 1);
		int length = (int)((double)count / (double)bars.most * width);

		put(writer, "%7s - %-7s %8" PRIu64 "  ", DURATION(known(lower_ns)),
		    DURATION(known(upper_ns)), count);
		for (int i = 0; count && i < MAX(length, 1); i++)
			put(writer, "%s", block);
		end_line(writer);
	}
}
