/* The tracer and the session belong to the main loop. This is how other threads reach them. */
#ifndef GCTRACE_SESSION_MAIN_CALL_H
#define GCTRACE_SESSION_MAIN_CALL_H

#include <stdbool.h>

/* Has the main loop call `run`, and waits for that. False, without the call, once it has ended. */
bool main_call(void (*run)(void *data), void *data);
/* For the main thread, when it will not run its loop again. */
void main_calls_end(void);

#endif
