/* The registers of x86-64. core/base.h includes the file that has the CPU's name. */
#ifndef GCTRACE_BPF_CORE_ARCH_X86_64_H
#define GCTRACE_BPF_CORE_ARCH_X86_64_H

#define __TARGET_ARCH_x86 /* for libbpf's headers */

/* Two of the registers that the kernel saves on entry. asm/ptrace.h has other names for them. */
struct pt_regs___kernel {
	unsigned long di;
	unsigned long orig_ax;
} __attribute__((preserve_access_index));

#define SYSCALL_NUMBER(saved) ((__s32)READ_KERNEL(saved, orig_ax))
#define SYSCALL_FIRST_ARGUMENT(saved) READ_KERNEL(saved, di)

/* libbpf stops at the fifth argument. At a function's entry, the seventh follows the return pc. */
#define ENTRY_PARM6(ctx) ((ctx)->r9)
#define ENTRY_PARM7(ctx) read_user_u64((ctx)->rsp + 8)
#define ENTRY_PARM8(ctx) read_user_u64((ctx)->rsp + 16)

/* Optional: the tracepoint that tells the address of a page fault. */
#define PAGE_FAULT_HOOK "page_fault_user"

/* HotSpot keeps the current JavaThread here. */
#define JAVA_THREAD(ctx) ((ctx)->r15)

/* Go has a calling convention of its own. */
#define GO_PARM1(ctx) ((ctx)->rax)
#define GO_PARM2(ctx) ((ctx)->rbx)
#define GO_PARM3(ctx) ((ctx)->rcx)
#define GO_PARM4(ctx) ((ctx)->rdi)

#endif
