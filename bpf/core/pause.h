/*
 * A pause: a stretch in which one domain of a target (the VM, an isolate) cannot run. Its calls
 * may come from different threads. One that began before the attach is reported only if its adapter
 * can tell when that was: see pause_resume() and pause_end_as().
 */
#ifndef GCTRACE_BPF_CORE_PAUSE_H
#define GCTRACE_BPF_CORE_PAUSE_H

#include "abi/open.h"
#include "core/target.h"

HASH_MAP(open_pauses, struct pause_key, struct open_pause, 128);

/* Domain 0 has its pause in the slot. A hash entry would take half of a short pause's BPF time. */
static __always_inline struct open_pause *main_pause_of(struct target_slot *target)
{
	_Static_assert(sizeof(struct open_pause) == MAIN_PAUSE_SIZE, "the slot's room differs");
	return (struct open_pause *)target->main_pause;
}

/* NULL outside a pause. */
static __always_inline struct open_pause *pause_find(struct target_slot *target, __u64 domain)
{
	struct pause_key key = { .target = target->id, .domain = domain };
	struct open_pause *pause;

	if (domain)
		return bpf_map_lookup_elem(&open_pauses, &key);
	pause = target->main_pause_is_open ? main_pause_of(target) : NULL;
	/* Else clang tests the flag in place of the pointer, which Linux 6.1 cannot follow. */
	barrier_var(pause);
	return pause;
}

/*
 * The program is asked to stop. `operation` is a name, or 0 if it is not known yet. The calling
 * thread is taken to coordinate the pause, and the explanation of its length starts from there.
 */
DECLARE_GLOBAL(pause_begin, struct target_slot *target, __u64 domain, __u64 now_ns, __u64 operation,
	       bool gc);
/* The domain is in a pause that began before the attach. Its name is set if user space saw it. */
int pause_resume(struct target_slot *target, __u64 domain, __u64 begin_ns);
/*
 * Its coordinator does a share of the work, and then waits for the workers by spinning or in short
 * sleeps. So the scheduler cannot see when it waits. Every thread with the same name is a worker.
 * Optional. The coordinator calls it, after pause_begin().
 */
int pause_polls_workers(struct target_slot *target, __u64 domain);
/* Its last thread has stopped. Optional. */
int pause_reached(struct target_slot *target, __u64 domain, __u64 now_ns);
DECLARE_GLOBAL(pause_end, struct target_slot *target, __u64 domain, __u64 now_ns);

/* The steps of pause_end_late(). The first returns the pause's watch. */
int pause_has_rest(struct target_slot *target, __u64 domain, __u64 rest_ns);
int pause_begin_rest(struct target_slot *target, __u64 domain, __u64 watch, __u64 begin_ns,
		     __u64 operation);

/*
 * The runtime counts the pause until `own_end_ns`, but the program has stayed stopped until now.
 * The pause gets the runtime's length, and the rest is a pause of its own, called `operation`.
 * Inline, as the verifier has no stack to spare for another call around pause_end().
 */
static __always_inline int pause_end_late(struct target_slot *target, __u64 domain,
					  __u64 own_end_ns, __u64 now_ns, __u64 operation)
{
	__u32 watch = pause_has_rest(target, domain, now_ns - own_end_ns);

	pause_end(target, domain, own_end_ns);
	pause_begin_rest(target, domain, watch, own_end_ns, operation);
	return pause_end(target, domain, now_ns);
}

struct pause_account {
	__u64 begin_ns;
	__u64 reached_ns;
	__u64 end_ns;
	__u64 operation;
	char requester[THREAD_NAME_SIZE]; /* or empty */
};

/*
 * Ends a pause by the runtime's own clock readings. No other call need have come before,
 * and its length is still explained if the module has set the instance's `clocks`.
 */
int pause_end_as(struct target_slot *target, __u64 domain, struct pause_account *account);

/* The process is dying. Keeps what its runtime's own clock readings say of an open pause. */
int pause_keep_clocks(struct target_slot *target);

/*
 * The domain is paused now, on behalf of this collection, whether or not pause_begin() said so.
 * If the collection ends before the pause does, its bookkeeping waits for the pause's end.
 */
DECLARE_GLOBAL(pause_works_for, struct target_slot *target, __u64 domain, __u64 gc_id);

#endif
