/* The registers of arm64. x86_64.h says what each of these is for. */
#ifndef GCTRACE_BPF_CORE_ARCH_AARCH64_H
#define GCTRACE_BPF_CORE_ARCH_AARCH64_H

#define __TARGET_ARCH_arm64

struct pt_regs___kernel {
	__u64 orig_x0;
	__s32 syscallno;
} __attribute__((preserve_access_index));

#define SYSCALL_NUMBER(saved) READ_KERNEL(saved, syscallno)
#define SYSCALL_FIRST_ARGUMENT(saved) READ_KERNEL(saved, orig_x0)

#define ENTRY_PARM6(ctx) (((const struct user_pt_regs *)(ctx))->regs[5])
#define ENTRY_PARM7(ctx) (((const struct user_pt_regs *)(ctx))->regs[6])
#define ENTRY_PARM8(ctx) (((const struct user_pt_regs *)(ctx))->regs[7])

#define JAVA_THREAD(ctx) (((const struct user_pt_regs *)(ctx))->regs[28])

#define GO_PARM1(ctx) PT_REGS_PARM1(ctx)
#define GO_PARM2(ctx) PT_REGS_PARM2(ctx)
#define GO_PARM3(ctx) PT_REGS_PARM3(ctx)
#define GO_PARM4(ctx) PT_REGS_PARM4(ctx)

#endif
