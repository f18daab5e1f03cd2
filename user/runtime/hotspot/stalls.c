/*
 * No function is entered when one of these waits ends, and a return probe is ruled out, so the end
 * is a call or jump inside the function that waits. ZGC times its own stalls: see z.c.
 */
#include "runtime/hotspot/stalls.h"

#include <limits.h>

/* clang-format off */
#define ENTRY(function, site) { "hotspot_wait", SYMBOL(function), .argument = SITE_##site }
#define NTH_CALL(function, callee, index, count, site) \
	{ "hotspot_wait", SYMBOL(function), .argument = SITE_##site, .call = { callee, index, count } }
#define CALL(function, callee, site) NTH_CALL(function, callee, 0, 1, site)
/* For a function that takes a monitor, waits on it, and ends by releasing it. */
#define UNTIL_UNLOCK(function, unlock, site) ENTRY(function, site), CALL(function, unlock, WAIT_ENDS)

#define LOCK "_ZN5Mutex4lockEv"
#define UNLOCK "_ZN5Mutex6unlockEv"
#define OLD_UNLOCK "_ZN7Monitor6unlockEv"

/*
 * The first holds up a thread that needs a collection, and the second one that enters a region. A
 * thread calls the third only if it leaves a region that a collection is waiting for.
 */
#define GC_LOCKER(class, unlock) PROBES( \
	UNTIL_UNLOCK("_ZN" class "17stall_until_clearEv", unlock, JNI_CRITICAL_BEGINS), \
	UNTIL_UNLOCK("_ZN" class "8jni_lockEP10JavaThread", unlock, JNI_CRITICAL_ENTRY_WAITS), \
	ENTRY("_ZN" class "10jni_unlockEP10JavaThread", JNI_CRITICAL_IS_LEFT))
#define BLOCK "_ZN8GCLocker5blockEv"
#define ENTER_SLOW "_ZN8GCLocker10enter_slowEP10JavaThread"

static const struct probe_spec *const gc_locker[] = {
	GC_LOCKER("9GC_locker", OLD_UNLOCK),
	GC_LOCKER("8GCLocker", OLD_UNLOCK),
	GC_LOCKER("8GCLocker", UNLOCK),
	/* JDK 25. Every collection is asked for through block(), which yields only to a region. */
	PROBES(ENTRY(BLOCK, JNI_CRITICAL_MAY_BEGIN),
	       CALL(BLOCK, "_ZN9SpinYield14yield_or_sleepEv", JNI_CRITICAL_IS_AWAITED),
	       CALL(BLOCK, "_ZN17ThreadsListHandleD1Ev", WAIT_ENDS),
	       CALL(ENTER_SLOW, LOCK, JNI_CRITICAL_ENTRY_WAITS),
	       CALL(ENTER_SLOW, UNLOCK, WAIT_ENDS)),
	NULL,
};

/* It is entered for every TLAB, but comes by these calls only to wait. */
#define PACE "_ZN15ShenandoahPacer14pace_for_allocEm"
#define NANOS "_ZN2os13javaTimeNanosEv"

static const struct probe_spec *const pacing[] = {
	/* JDK 25 waits a millisecond at a time, between the first and last look at the clock. */
	PROBES(NTH_CALL(PACE, NANOS, 0, 3, PACING_BEGINS), NTH_CALL(PACE, NANOS, 2, 3, WAIT_ENDS)),
	PROBES(CALL(PACE, LOCK, PACING_BEGINS), CALL(PACE, UNLOCK, WAIT_ENDS)),
	NULL,
};

#define FAILURE "_ZN23ShenandoahControlThread20handle_alloc_failureER22ShenandoahAllocRequest"
#define FAILURE_25 "_ZN20ShenandoahController20handle_alloc_failureERK22ShenandoahAllocRequestb"

static const struct probe_spec *const failures[] = {
	PROBES(UNTIL_UNLOCK(FAILURE, UNLOCK, FAILURE_BEGINS)),
	PROBES(UNTIL_UNLOCK(FAILURE_25, UNLOCK, FAILURE_MAY_BEGIN)),
	NULL,
};

static const struct probe_spec *const untimed_failures[] = {
	PROBES(ENTRY(FAILURE, FAILURE_UNTIMED)),
	PROBES(ENTRY(FAILURE_25, FAILURE_UNTIMED)),
	NULL,
};
/* clang-format on */

/* The last JDK in which each collector waits for JNI critical regions. Later ones pin objects. */
static const unsigned int gc_locker_until[] = {
	[COLLECTOR_OTHER] = 8, /* ParNew without CMS */
	[COLLECTOR_CMS] = UINT_MAX,
	[COLLECTOR_SERIAL] = UINT_MAX,
	[COLLECTOR_PARALLEL] = UINT_MAX,
	[COLLECTOR_G1] = 21,
	[COLLECTOR_SHENANDOAH] = 0,
	[COLLECTOR_Z] = 23, /* without generations; with them it has a stall of its own */
};

static bool try_each(const struct planning *planning, const char *feature,
		     const struct probe_spec *const *candidates)
{
	for (; *candidates; candidates++)
		if (plan_try(planning->plan, feature, PROBES_OPTIONAL, planning->jvm->image,
			     planning->symbols, *candidates))
			return true;
	return false;
}

static void give_up(const struct planning *planning, const char *feature)
{
	const char *library = image_name(planning->jvm->image);

	if (symbols_complete(planning->symbols))
		plan_unavailable(planning->plan, feature,
				 "gctrace knows no cheap place for a probe in this build of %s",
				 library);
	else
		plan_unavailable(planning->plan, feature, NEEDS_SYMBOLS, library);
}

static void plan_shenandoah(const struct planning *planning)
{
	if (!try_each(planning, "stalls", failures))
		give_up(planning, try_each(planning, "stalls", untimed_failures) ? "stalls.length"
										 : "stalls");
	/* JDK 26 has neither pacing nor its flag. */
	if (vmstructs_flag_is(planning->jvm->structs, "ShenandoahPacing", true) &&
	    !try_each(planning, "stalls.pacing", pacing))
		give_up(planning, "stalls.pacing");
}

void stalls_plan(const struct planning *planning)
{
	const struct jvm *jvm = planning->jvm;

	if (jvm->collector == COLLECTOR_SHENANDOAH)
		plan_shenandoah(planning);
	if (jvm->jdk <= gc_locker_until[jvm->collector] &&
	    !try_each(planning, "stalls.gc_locker", gc_locker))
		give_up(planning, "stalls.gc_locker");
}

const char *stall_name(uint64_t stall)
{
	static const char *const names[HOTSPOT_STALL_COUNT] = {
		[STALL_ALLOCATION_FAILURE] = "Allocation Failure",
		[STALL_JNI_CRITICAL] = "JNI Critical Stall",
		[STALL_PACING] = "Pacing",
	};

	return stall < HOTSPOT_STALL_COUNT ? names[stall] : NULL;
}
