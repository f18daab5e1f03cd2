/*
 * Every option, declared once. A row makes a member of struct options, a flag on the commands that
 * it names, and its line in their --help, which the shell's completion reads. The flag is the name
 * with "-" for "_". tests/e2e/test_options.py holds the man page and docs/usage.md to this table.
 *
 * --json and any other format's flag come from the table in output/format.c.
 */
#ifndef GCTRACE_CLI_OPTION_TABLE_H
#define GCTRACE_CLI_OPTION_TABLE_H

enum command_bit {
	ON_TRACE = 1 << 0,
	ON_SERVE = 1 << 1,
	ON_CTL = 1 << 2,
	ON_LIST = 1 << 3,
	ON_INFO = 1 << 4,
	ON_ROOTS = 1 << 5,
	ON_REPORT = 1 << 6,
	ON_TRANSLATE = 1 << 7,
	ON_HEAP = 1 << 8,
	ON_TOP = 1 << 9,

	ON_TRACING = ON_TRACE | ON_SERVE,
	ON_SELECTING = ON_TRACING | ON_TOP,
	ON_FORMATTED = ON_TRACING | ON_CTL | ON_LIST | ON_INFO | ON_ROOTS | ON_REPORT | ON_HEAP,
};

#define DEFAULT_LISTEN "127.0.0.1:9747"
#define DEFAULT_MAX_TARGETS 128
#define DEFAULT_MAX_HITS_PER_S 50000
#define DEFAULT_TOP 30
#define MAX_TOP 10000
/* In place of a value's name: the help lists the formats. */
#define A_FORMAT NULL

/*
 * FLAG(name, letter, commands, help) has no value.
 * VALUE(name, letter, commands, the value's name, help) has one, and VALUES may be repeated.
 */
/* clang-format off */
#define OPTIONS(FLAG, VALUE, VALUES) \
	VALUES(pid, 'p', ON_SELECTING | ON_INFO | ON_ROOTS | ON_HEAP | ON_REPORT, "PID", \
	       "A process; may be repeated") \
	FLAG(children, 0, ON_SELECTING, "With -p: its descendants too, now and later") \
	VALUE(cgroup, 0, ON_SELECTING, "PATH", "Trace the processes in this cgroup and below it") \
	FLAG(all, 0, ON_SERVE, "Trace every process") \
	VALUE(duration, 'd', ON_TRACE | ON_HEAP | ON_TOP, "TIME", \
	      "Stop after this long (a bare number is seconds)") \
	VALUE(interval, 'i', ON_TRACING | ON_HEAP | ON_TOP, "TIME", \
	      "Give a summary, the heap's growth or top's figures this often") \
	\
	VALUE(slower_than, 0, ON_TRACING | ON_REPORT, "TIME", \
	      "Show only what lasts this long (a bare number is ms); summaries count all") \
	FLAG(summary, 0, ON_TRACING, "Summaries only: no event leaves the kernel") \
	FLAG(phases, 0, ON_TRACING | ON_REPORT, "Show every phase, the pools and the evacuation") \
	FLAG(pauses_only, 0, ON_TRACING, "The fewest probes: pauses and nothing else") \
	FLAG(no_why, 0, ON_TRACING, "Do not explain pauses, and leave the scheduler alone") \
	FLAG(jit, 0, ON_TRACING, "Trace JIT compilations too") \
	FLAG(stacks, 0, ON_TRACING, \
	     "Show the Java stack of the thread that asked for each pause") \
	FLAG(alloc, 0, ON_TRACING, "Sample a JVM's allocations, by class, thread and stack") \
	FLAG(agent, 0, ON_TRACE, \
	     "Load the JVMTI agent, for a JVM with no symbols or probes; it never unloads") \
	VALUE(btf, 0, ON_SELECTING | ON_INFO, "FILE", \
	      "The kernel's types, for a kernel that has no BTF of its own") \
	\
	VALUE(log, 0, ON_TRACING, "FILE", \
	      "Write to this file; %pid, %seq and %Y%m%d.%H%M%S are filled in") \
	VALUE(log_files, 0, ON_TRACING, "N", "Rotate the log through this many files") \
	VALUE(log_cycles, 0, ON_TRACING, "N", "Put this many pauses in each of them") \
	VALUE(log_size, 0, ON_TRACING, "SIZE", "Or begin the next file at this size, if sooner") \
	\
	VALUE(listen, 0, ON_SERVE, "ADDR:PORT", "Serve /metrics here (" DEFAULT_LISTEN ")") \
	VALUE(control, 0, ON_SERVE | ON_CTL, "PATH", "The control socket (" CONTROL_PATH ")") \
	VALUE(max_targets, 0, ON_SELECTING, "N", \
	      "Trace at most this many runtimes at a time (" G_STRINGIFY(DEFAULT_MAX_TARGETS) ")") \
	VALUE(max_hit_rate, 0, ON_SERVE, "N", \
	      "Detach a target's optional probes above N hits a second (" \
	      G_STRINGIFY(DEFAULT_MAX_HITS_PER_S) "; 0 is never)") \
	VALUE(format, 0, ON_CTL, A_FORMAT, \
	      "The new log's format; by default that which serve started with") \
	\
	VALUE(since, 0, ON_REPORT, "WHEN", \
	      "Begin here: RFC 3339, a time of day, or a TIME before the log's end") \
	VALUE(until, 0, ON_REPORT, "WHEN", "End here") \
	FLAG(events, 0, ON_REPORT, "List the chosen pauses, collections and stalls") \
	VALUES(compare, 0, ON_REPORT, "BEFORE", \
	       "Set this earlier log, or folder, beside it; may be repeated") \
	VALUE(html, 0, ON_REPORT, "OUT", "Write one self-contained page") \
	VALUE(trace, 0, ON_REPORT, "OUT", "Write Trace Event JSON, for Perfetto") \
	VALUE(folded, 0, ON_REPORT, "OUT", "Write the stacks of --alloc, for a flame graph") \
	FLAG(rebuild, 0, ON_REPORT, \
	     "Count only the events in these files, even if they have a summary") \
	\
	VALUE(top, 0, ON_HEAP, "N", \
	      "List this many classes (" G_STRINGIFY(DEFAULT_TOP) "; with --json, " \
	      G_STRINGIFY(MAX_TOP) ")") \
	FLAG(yes, 'y', ON_ROOTS, "Do not ask; needed without a terminal") \
	FLAG(version, 0, ON_TRACE, "Print the version")
/* clang-format on */

#endif
