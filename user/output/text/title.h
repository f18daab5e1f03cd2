/* What a pause or a collection is called, in a line of text and on the report's page. */
#ifndef GCTRACE_OUTPUT_TEXT_TITLE_H
#define GCTRACE_OUTPUT_TEXT_TITLE_H

#include "model/record.h"

/* Such as "Young (G1 Evacuation Pause)". They are not yet printable. Free them with g_free(). */
char *collection_title(const struct collection *collection);
char *pause_title(const struct record *record);

#endif
