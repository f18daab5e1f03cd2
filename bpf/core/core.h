/*
 * The BPF core, as an adapter sees it. An adapter reads its runtime's arguments and calls these;
 * the core owns the maps, the quotas and the ring buffer.
 *
 * The functions that return int are global BPF functions, which the verifier checks once for
 * each program however often they are called (but see compat.h). Their result means nothing unless
 * stated.
 */
#ifndef GCTRACE_BPF_CORE_CORE_H
#define GCTRACE_BPF_CORE_CORE_H

#include "core/activity.h"
#include "core/collection.h"
#include "core/names.h"
#include "core/pause.h"
#include "core/stall.h"
#include "core/target.h"
#include "core/thread.h"

#endif
