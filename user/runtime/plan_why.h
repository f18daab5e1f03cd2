/* Adds to a runtime's plan how far its pauses can be explained on this kernel. */
#ifndef GCTRACE_RUNTIME_PLAN_WHY_H
#define GCTRACE_RUNTIME_PLAN_WHY_H

#include "runtime/plan.h"

void plan_why(struct plan *plan);

#endif
