/* Which capabilities gctrace lacks, so that a refusal by the kernel can be told with its cause. */
#ifndef GCTRACE_BASE_PRIVILEGES_H
#define GCTRACE_BASE_PRIVILEGES_H

#include "base/error.h"

#include <linux/capability.h>
#include <stdint.h>

/* A set with one member, such as CAPABILITY(BPF). Sets are joined with `|`. */
#define CAPABILITY(name) (UINT64_C(1) << CAP_##name)

/* Those of `needed` that this thread has not got, nor any other that the kernel takes for them. */
uint64_t privileges_lacking(uint64_t needed);

/*
 * Sets `err` to "no permission to ACTION", with those of `needed` that are lacking, or else with
 * what is left to blame. Returns false.
 */
bool privileges_fail(struct error *err, const char *action, uint64_t needed);

#endif
