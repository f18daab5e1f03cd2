/* The other half of probe_driver.c. It uses no C library. */
#include <gctrace/probes.h>

void library_end_pause(uint64_t domain);

void library_end_pause(uint64_t domain)
{
	GCTRACE_PAUSE_REACHED(domain);
	GCTRACE_PAUSE_END(domain);
}
