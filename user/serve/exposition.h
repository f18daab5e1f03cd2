/* Prometheus's text exposition format. metrics.c says which series there are. */
#ifndef GCTRACE_SERVE_EXPOSITION_H
#define GCTRACE_SERVE_EXPOSITION_H

#include "model/record.h"

/* The upper edges of every histogram's buckets, without +Inf. */
#define EDGE_COUNT 29

struct family {
	const char *name; /* with "_seconds" in it, values are kept in ns */
	const char *help;
	const char *label;
	unsigned int most_names; /* for one target; later ones share the name "other" */
};

struct row {
	const char *labels;
	const char *own_labels;
	uint64_t value;	  /* or a histogram's sum */
	uint64_t *counts; /* of a histogram: one for each edge, and one beyond */
};

/* The end of each bucket's labels, which a scrape formats once. */
struct bounds {
	char labels[EDGE_COUNT + 1][32];
};

void exposition_name_bounds(struct bounds *bounds);
/* Appends nothing for an empty label, which is the same as none to Prometheus. */
void exposition_add_label(GString *out, const char *name, const char *value);
void exposition_add_histogram(struct row *row, const struct histogram *histogram);

/* The HELP and TYPE lines that come before a family's `first` row. */
void exposition_write_head(const struct family *family, const struct row *first, GString *out);
void exposition_write_row(const struct bounds *bounds, const struct family *family,
			  const struct row *row, GString *out);

#endif
