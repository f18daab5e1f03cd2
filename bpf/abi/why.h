/* Internal. Why a pause was long, as the BPF programs hand it to user space. */
#ifndef GCTRACE_BPF_ABI_WHY_H
#define GCTRACE_BPF_ABI_WHY_H

#include <gctrace/constants.h>
#include <linux/types.h>

#define THREAD_NAME_SIZE 16
#define WAIT_NAME_SIZE 128
#define WAIT_NAMES_SIZE 384
#define WAIT_STACK_SIZE 128
#define NO_SYSCALL (-1)

/* This many pauses of one process can be explained at a time. */
#define WATCHES_FOR_ONE_TARGET 4

/*
 * Where a runtime stores its own clock readings during a pause. The scheduler hooks look there, and
 * so does the hook on its death, so that its adapter needs no probe before the end: pause_end_as()
 * is enough. A pause is open while its begin is later than the end.
 */
struct pause_clocks {
	__u64 begin_ns_at; /* 0 if it has none */
	__u64 reached_ns_at;
	__u64 end_ns_at;
	__s64 offset_ns;       /* of its clock from the kernel's */
	__u64 operation_at;    /* a 32-bit number, */
	__u64 first_operation; /* which is added to this name */
	/* The name of the thread that reads them, until the end of a pause has shown which it is.
	 */
	__u64 thread_name[THREAD_NAME_SIZE / 8];
};

/* One long wait of one thread, with what leads to the fix. Unused members are empty. */
struct wait {
	__u64 start_ns;
	__u64 duration_ns; /* 0 if there is no wait */
	__u32 quota_us;
	__u32 period_us;
	__u32 cause; /* enum gctrace_delay */
	__s32 syscall;
	__u16 names_used; /* bytes */
	__u8 path_is_whole;
	__u8 holder_is_own; /* a thread of the same process */
	__u32 held_us;	    /* how much of the wait that holder had the CPU for */
	char thread[THREAD_NAME_SIZE];
	/* Who held the CPU, or a file's or cgroup's path from its last part back. Each has a NUL.
	 */
	char names[WAIT_NAMES_SIZE];
	char stack[WAIT_STACK_SIZE]; /* kernel functions, innermost first, separated by spaces */
};

/* A thread's state is the cause of delay that it is subject to (enum gctrace_delay), or one of
 * these. */
enum idle_state {
	STATE_FUTEX_WAIT = GCTRACE_DELAY_COUNT, /* waiting for another thread */
	STATE_SLEEPING,				/* asleep by choice: for a time, or for input */
	STATE_COUNT
};

/* Time by state, and the page faults taken in it. */
struct spent {
	__u64 ns[STATE_COUNT];
	__u64 minor_faults;
	__u64 major_faults;
};

/* The causes from LATE_THREAD to STOPPED are waits, each with its place in `waits`. */
#define IS_WAIT(cause) ((cause) >= GCTRACE_DELAY_LATE_THREAD && (cause) <= GCTRACE_DELAY_STOPPED)
#define WAIT_OF(cause) ((cause)-GCTRACE_DELAY_LATE_THREAD)
/* The last place is for a wait just after the runtime's own end of the pause. */
#define WAIT_AFTER_END (WAIT_OF(GCTRACE_DELAY_STOPPED) + 1)
#define WAIT_COUNT (WAIT_AFTER_END + 1)

#define MAX_CPU_HOLDERS 16

/* A command or a thread that had the CPU while a pause waited for it, and for how long in all. */
struct held_cpu {
	__u64 name[THREAD_NAME_SIZE / 8];
	__u64 is_own;
	__u64 ns;
};

struct explanation {
	struct spent spent;
	__u64 kernel_ns[GCTRACE_KERNEL_WORK_COUNT]; /* parts of the time spent running */
	char last_thread[THREAD_NAME_SIZE];
	struct wait waits[WAIT_COUNT]; /* the longest of each cause */
	__u64 holder_count;
	struct held_cpu holders[MAX_CPU_HOLDERS];
};

/* The most that one pause has had of each part of an explanation. */
struct longest_parts {
	__u64 ns[GCTRACE_DELAY_COUNT];
	__u64 kernel_ns[GCTRACE_KERNEL_WORK_COUNT];
};

/* What user space knows of a pause that has not ended, for the iterators of sched/open.bpf.c. */
struct open_pause_query {
	__u32 target;
	__u32 watch; /* its number, or 0 for the process's newest */
	__u64 begin_ns;
	__u64 reached_ns;			 /* or 0 */
	__u64 end_ns;				 /* up to when to explain it */
	__u32 is_stopping;			 /* it waits for threads to stop */
	__u32 begun;				 /* set by the iterator */
	__u64 coordinator[THREAD_NAME_SIZE / 8]; /* the names of these threads, if they are known */
	__u64 last_thread[THREAD_NAME_SIZE / 8];
};

#endif
