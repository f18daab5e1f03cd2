/*
 * What G1 keeps besides the records that every collector has. Each function that finds something
 * fills in its part of the planning's `state->gc.g1`, and returns false if it cannot.
 */
#ifndef GCTRACE_RUNTIME_HOTSPOT_G1_H
#define GCTRACE_RUNTIME_HOTSPOT_G1_H

#include "runtime/hotspot/jvm.h"

/* The address of its policy object, or 0. */
uint64_t g1_policy(const struct planning *planning);
/* The counts of old and humongous regions. */
bool g1_find_regions(const struct planning *planning);
/* Whether mixed collections are to come. */
bool g1_find_state(const struct planning *planning);

bool g1_find_phases(const struct planning *planning);
/* The name of a g1_row, by its number, or NULL. */
const char *g1_phase_name(uint64_t number);

#endif
