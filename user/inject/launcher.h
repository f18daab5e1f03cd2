/*
 * Runs a command, as the user who called sudo, and holds it and each of its descendants at the
 * points where a runtime may just have become ready to probe. The hold is ptrace, so the kernel
 * releases everything if gctrace dies. Use a launcher from one thread only.
 */
#ifndef GCTRACE_INJECT_LAUNCHER_H
#define GCTRACE_INJECT_LAUNCHER_H

#include "base/error.h"

#include <sys/types.h>

struct launcher;

/*
 * Called when a thread of process `pid` is held: at an exec, after its libraries are loaded, and
 * each time it starts a thread, before that thread runs. It stays held until launcher_resume().
 * With `maybe_loading`, it may be anywhere in its loader's work.
 */
typedef void (*launcher_hold_fn)(pid_t pid, bool maybe_loading, void *context);

enum hold_result {
	HOLD_STARTING,	 /* hold it again at the next point */
	HOLD_NO_RUNTIME, /* the same, but one that was caught is released */
	HOLD_DONE,	 /* release it, and with it its future children */
};

/*
 * The command keeps gctrace's standard streams, and starts with the signal state given to it.
 * Blocks SIGCHLD, so call it before starting threads. On failure errno is the exec's error, or 0
 * if something else failed. `hold` is called only from launcher_step(), and must not call back.
 */
struct launcher *launcher_start(char *const argv[], launcher_hold_fn hold, void *context,
				struct error *err);
/* Readable when launcher_step() has something to do. */
int launcher_fd(const struct launcher *launcher);
/* Handles what is pending without blocking. */
void launcher_step(struct launcher *launcher);
/* Ends a process's hold, or releases one that is not held just now. */
void launcher_resume(struct launcher *launcher, pid_t pid, enum hold_result result);
/*
 * Holds a descendant that a released process has just started, wherever it has got to. True if
 * that worked or it is followed anyway.
 */
bool launcher_catch(struct launcher *launcher, pid_t pid);

pid_t launcher_pid(const struct launcher *launcher);
/* True once the command has ended. `status` is a shell's: 128 + N after signal N. */
bool launcher_ended(const struct launcher *launcher, int *status);
/* Releases whatever is still followed. The command runs on, and launcher_step() sees it end. */
void launcher_release(struct launcher *launcher);
void launcher_free(struct launcher *launcher);

#endif
