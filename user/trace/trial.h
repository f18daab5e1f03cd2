/* Finds out which of a plan's features this kernel can have, by loading their programs. */
#ifndef GCTRACE_TRACE_TRIAL_H
#define GCTRACE_TRACE_TRIAL_H

#include "runtime/runtime.h"

/* Withdraws the others from the plan, with the kernel's reason. Nothing is attached, or kept. */
void trial_load(struct plan *plan);

#endif
