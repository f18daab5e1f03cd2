/* The files that base/carried.h describes. static.mk makes them. */
#include "base/embed.h"

EMBED(carried_agent, CARRIED "/agent.so");
EMBED(carried_terminals, CARRIED "/terminals");
