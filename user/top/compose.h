/* Puts the parts together: a frame for the screen, or the one table for anywhere else. */
#ifndef GCTRACE_TOP_COMPOSE_H
#define GCTRACE_TOP_COMPOSE_H

#include "top/roster.h"
#include "top/view.h"

/* It sorts the roster, and scrolls the view to keep the selection in sight. */
struct frame *compose_frame(struct view *view, struct roster *roster, struct size size);
/* Worst first, with the figures since each attach. Free with g_free(). */
char *compose_table(struct roster *roster, const struct style *style, bool ascii);

#endif
