/*
 * All that user space needs to know about the CPU that gctrace is built for. The Makefile links the
 * folder beside this file that has the CPU's name, which defines `cpu`. What the BPF programs need
 * is in bpf/core/arch/.
 */
#ifndef GCTRACE_ARCH_CPU_H
#define GCTRACE_ARCH_CPU_H

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A copy of some machine code from a target's file. It is untrusted. */
struct code {
	uint64_t address; /* of `bytes`, in the target */
	const uint8_t *bytes;
	size_t size;
};

#define MAX_CHAINED_LOADS 8

/* From `root`, each load adds its offset and fetches the word that is there. */
struct load_chain {
	uint64_t root;
	uint32_t offsets[MAX_CHAINED_LOADS];
	size_t count;
};

/* A C++ method's `this->result = this->object->method()`, as the offsets of the two members. */
struct stored_result {
	uint32_t object_offset;
	uint32_t result_offset;
};

enum xref_kind {
	XREF_READ,	   /* of the global variable at `target` */
	XREF_WRITE,	   /* the same, whether or not it is read too */
	XREF_ADDRESS,	   /* `target` is put in a register */
	XREF_CALL,	   /* of the function at `target` */
	XREF_VIRTUAL_CALL, /* through the word that is `target` bytes into a table */
	XREF_JUMP,	   /* conditional or not. For a return or an indirect one, `target` is 0 */
};

/* A cross-reference: what one instruction refers to, besides registers and the stack. */
struct xref {
	enum xref_kind kind;
	uint64_t target;
	uint64_t from; /* the instruction's address */
	size_t size;   /* of what is read or written */
};

/* Where HotSpot keeps things in a Java frame. */
struct java_frame_layout {
	/* In an interpreted frame or an entry frame, in words from its frame pointer. */
	int return_pc;
	int caller_fp;
	int caller_sp;
	int method;
	int bytecode;
	int bytecode_in_jdk_8;
	int call_wrapper;
	/* What a call saves of its caller, in words from the caller's stack pointer. */
	int saved_pc;
	int saved_fp;
};

struct cpu {
	const char *name;
	uint16_t elf_machine;
	struct code nop;	/* the instruction at a USDT probe's site */
	struct code breakpoint; /* what the kernel writes at any probe's site */
	/* A regular expression for the operands that libbpf can read as a USDT argument. */
	const char *usdt_operand;
	bool has_fault_tracepoint; /* else see arch/fault_event.h */

	/* The rest are optional. Without one, gctrace does without what the comment names. */

	const struct java_frame_layout *java_frames; /* --stacks */

	/* A saved return address without its signature. Only some CPUs sign them. */
	uint64_t (*unsigned_pc)(uint64_t saved_pc);
	/* Whether some kernels run it wrongly under a probe. It has a breakpoint's size. */
	bool (*harms_if_probed)(const uint8_t *instruction);
	/* Whether the kernel has put a call in a breakpoint's place. Only some CPUs have that. */
	bool (*is_optimised_probe)(const struct code *in_file, const uint8_t *in_memory);
	/* What a function returns that only returns a small constant, or -1. Names of operations.
	 */
	int64_t (*returned_constant)(const struct code *function);
	/*
	 * For a function that is a switch on its argument: the address of its table of 32-bit
	 * offsets, or 0, and its last case. A JVM's own names for its GC causes.
	 */
	uint64_t (*jump_table)(const struct code *function, uint64_t *last_case);
	/* The address that the first instruction puts in a register, or 0. Goes with jump_table. */
	uint64_t (*loaded_address)(const struct code *code);
	/* For a function that is nothing but loads, each through the last. Ruby's kinds of GC. */
	bool (*load_chain)(const struct code *function, struct load_chain *out);
	/* The offset of the byte from which a function returns this bit, or -1. The same. */
	int (*flag_offset)(const struct code *function, unsigned int bit);
	/* The one offset at which a function does compare-and-swap, or 0. OpenJ9's status. */
	uint32_t (*swapped_offset)(const struct code *function);
	/* The first word copied between two global variables, before any call. Go's heap sizes. */
	bool (*first_copy)(const struct code *function, uint64_t *from, uint64_t *to);
	/* Whether a function puts that address in a register. The same. */
	bool (*takes_address)(const struct code *function, uint64_t address);
	/* How many it put in `out`, in the order of the code. V8's heap sizes. */
	size_t (*stored_results)(const struct code *method, struct stored_result *out, size_t room);
	/* For a method that returns `N * a + b`: the loads that lead from `this` to b. The same. */
	bool (*added_member)(const struct code *method, struct load_chain *out);
	/* Appends each struct xref in order. False unless all can be decoded. .NET's collector. */
	bool (*list_xrefs)(const struct code *function, GArray *out);
	/*
	 * The first offset from `start` on whose bytes could be part of an instruction with this
	 * kind and target, or the code's size. It decodes nothing. Goes with list_xrefs.
	 */
	size_t (*seek_xref)(const struct code *code, size_t start, const struct xref *like);
};

extern const struct cpu cpu;

#endif
