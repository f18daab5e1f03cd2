/* Probes a CPython that has no USDT probes, at the function that runs gc.callbacks. */
#ifndef GCTRACE_RUNTIME_CPYTHON_CALLBACK_H
#define GCTRACE_RUNTIME_CPYTHON_CALLBACK_H

#include "runtime/runtime.h"

bool callback_plan(const struct instance *instance, const struct symbols *symbols,
		   struct plan *plan, struct error *err);

#endif
