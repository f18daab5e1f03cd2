/* Takes out of a plan a feature that turns out not to work, with all that depends on it. */
#ifndef GCTRACE_RUNTIME_PLAN_WITHDRAW_H
#define GCTRACE_RUNTIME_PLAN_WITHDRAW_H

#include "runtime/plan.h"

/* Frees their sets, and lists each as unavailable for that reason. NULL stands for all features. */
void plan_withdraw(struct plan *plan, const char *feature, const char *reason);

#endif
