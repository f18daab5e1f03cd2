/*
 * Passes for a CPython whose collector begins with a long nop, at which newer kernels replace the
 * breakpoint with a call. It "collects" for each line of input, and answers "done".
 */
#include <stdio.h>

#ifndef NOP
#define NOP "0x0f, 0x1f, 0x44, 0, 0"
#endif

void PyGC_Collect(void);
void invoke_gc_callback(void *state, const char *phase, int generation, long freed, long kept);

__asm__(".text\n"
	".balign 16\n"
	".type invoke_gc_callback, @function\n"
	"invoke_gc_callback: .byte " NOP "\n"
	"ret\n");

void PyGC_Collect(void)
{
	invoke_gc_callback(NULL, "start", 2, 0, 0);
	invoke_gc_callback(NULL, "stop", 2, 0, 0);
}

int main(void)
{
	char line[16];

	setvbuf(stdout, NULL, _IOLBF, 0);
	for (puts("done"); fgets(line, sizeof(line), stdin); puts("done"))
		PyGC_Collect();
	return 0;
}
