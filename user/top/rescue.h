/*
 * Puts the terminal back when ncurses cannot: in the handler of a signal that kills gctrace, or
 * while the screen's thread is stuck in a write.
 */
#ifndef GCTRACE_TOP_RESCUE_H
#define GCTRACE_TOP_RESCUE_H

/* After setupterm(), and after session_catch_signals(), whose signals still end the run in order.
 */
void rescue_catch_signals(void);
/* Call the first just before the screen is put up, and the second once it has been taken down. */
void rescue_arm(void);
void rescue_disarm(void);

/* Lets output flow again after Ctrl-S, and discards what nobody has read. */
void rescue_unblock_output(void);
/* Restores the modes, the cursor and the normal screen, if it is armed. It waits for 0.1 s at most.
 */
void rescue_terminal(void);

#endif
