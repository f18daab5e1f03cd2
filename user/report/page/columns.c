#include "report/page/columns.h"

#include "base/clock.h"
#include "report/page/packed.h"

/* No exact row takes less, so a long series need not be tried that way. */
#define MIN_EXACT_ROW_BYTES 2

struct precision {
	uint64_t unit_ns;
	unsigned int digits; /* 0 is all of them */
};

/* mantissa * 10^exponent */
struct decimal {
	uint64_t mantissa;
	uint64_t exponent;
};

static uint64_t power_of_ten(uint64_t exponent)
{
	uint64_t power = 1;

	while (exponent--)
		power *= 10;
	return power;
}

static struct decimal decimal_of(unsigned int digits, uint64_t value)
{
	struct decimal number = { value, 0 };
	uint64_t limit = power_of_ten(digits), dropped = 0;

	for (; number.mantissa >= limit; number.mantissa /= 10, number.exponent++)
		dropped = number.mantissa % 10;
	if (dropped >= 5 && ++number.mantissa == limit)
		return (struct decimal){ limit / 10, number.exponent + 1 };
	return number;
}

uint64_t rounded_to(unsigned int digits, uint64_t value)
{
	struct decimal number = decimal_of(digits, MIN(value, (uint64_t)INT64_MAX));

	return number.mantissa * power_of_ten(number.exponent);
}

static uint64_t code_of(struct precision precision, uint64_t value)
{
	if (!precision.digits)
		return value;

	struct decimal number = decimal_of(precision.digits, value);

	return number.exponent * power_of_ten(precision.digits) + number.mantissa;
}

enum column {
	GAP,	    /* from the target's row before */
	VALUE,	    /* as code_of() has it */
	KEY_COLUMN, /* as it is */
	MORE_COUNT, /* beyond the row's own */
	MORE_SUM,
	COLUMN_COUNT
};

static uint64_t cell(const struct series *series, struct precision precision, enum column column,
		     size_t index)
{
	const struct sample *row = series_row(series, index);

	switch (column) {
	case GAP:
		if (!index || row[-1].target != row->target)
			return 0;
		return row->time_ns / precision.unit_ns - row[-1].time_ns / precision.unit_ns;
	case VALUE:
		return code_of(precision, row->value);
	case KEY_COLUMN:
		return row->key;
	case MORE_COUNT:
		return row->count - 1;
	default:
		return code_of(precision, row->sum - row->value);
	}
}

/* The lowest byte of every cell first, and no more bytes than the largest cell has. */
static json_object *column_json(const struct series *series, struct precision precision,
				enum column column)
{
	size_t count = series->rows->len;
	g_autofree uint8_t *plane = g_malloc(count);
	json_object *planes = json_object_new_array();
	uint64_t higher_bits = 0;

	for (size_t i = 0; i < count; i++)
		higher_bits |= cell(series, precision, column, i);
	for (unsigned int shift = 0; higher_bits; shift += 8, higher_bits >>= 8) {
		for (size_t i = 0; i < count; i++)
			plane[i] = (uint8_t)(cell(series, precision, column, i) >> shift);
		json_object_array_add(planes, packed_bytes(plane, count));
	}
	return planes;
}

/* [rows, the first one's time] for each target. */
static json_object *runs_json(const struct series *series, size_t targets, uint64_t unit_ns)
{
	json_object *runs = json_object_new_array();
	size_t end = 0;

	for (size_t target = 0; target < targets; target++) {
		size_t first = end;

		while (end < series->rows->len && series_row(series, end)->target == target)
			end++;

		uint64_t start_ns = end > first ? series_row(series, first)->time_ns : 0;

		json_object_array_add(
			runs, JSON_ARRAY(json_count(end - first), json_count(start_ns / unit_ns)));
	}
	return packed_json(runs);
}

static json_object *encode(const struct series *series, size_t targets, struct precision precision)
{
	json_object *columns = json_object_new_array();

	for (enum column column = 0; column < COLUMN_COUNT; column++)
		json_object_array_add(columns, column_json(series, precision, column));
	return JSON_OBJECT({ "unit_ns", json_count(precision.unit_ns) },
			   { "digits", json_count(precision.digits) },
			   { "slot_ns", json_count(series->slot_ns) },
			   { "runs", runs_json(series, targets, precision.unit_ns) },
			   { "columns", columns });
}

/* NULL if it takes more than `room`. */
static json_object *encode_within(const struct series *series, size_t targets,
				  struct precision precision, size_t room)
{
	g_autoptr(json_object) encoded = encode(series, targets, precision);

	return inert_size(encoded) <= room ? g_steal_pointer(&encoded) : NULL;
}

json_object *series_json(struct series *series, size_t targets, unsigned int digits, size_t room)
{
	const struct precision exact = { NS_PER_US, 0 }, fine = { NS_PER_MS, digits },
			       coarse = { 10 * NS_PER_MS, digits };
	json_object *fitting = NULL;

	if (series->rows->len <= room / 3 / MIN_EXACT_ROW_BYTES)
		fitting = encode_within(series, targets, exact, room / 3);
	if (!fitting)
		fitting = encode_within(series, targets, fine, room);
	while (!fitting) {
		g_autoptr(json_object) encoded = encode(series, targets, coarse);
		size_t size = inert_size(encoded), rows = series->rows->len;

		if (size > room)
			series_thin(series,
				    (size_t)(0.9 * (double)rows * (double)room / (double)size));
		if (series->rows->len == rows)
			fitting = g_steal_pointer(&encoded);
	}
	return fitting;
}
