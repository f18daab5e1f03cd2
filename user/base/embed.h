/* Files that the assembler copies into the program. */
#ifndef GCTRACE_BASE_EMBED_H
#define GCTRACE_BASE_EMBED_H

/*
 * Defines `symbol` at the file's first byte, and `symbol`_end at a NUL that follows its last. The
 * compiler does not list the file as a dependency, so the makefile must.
 */
#define EMBED(symbol, file)                                                                        \
	__asm__(".pushsection .rodata\n.globl " #symbol ", " #symbol "_end\n" #symbol              \
		":\n.incbin \"" file "\"\n" #symbol "_end:\n.byte 0\n.popsection")

#endif
