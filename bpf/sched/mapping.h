/*
 * Finds the file behind an address by walking the kernel's tree of mappings. bpf_find_vma()
 * needs the process's mmap lock, and gives up when a thread has been stuck in a fault. This takes
 * no lock, so it checks the mapping that it ends at.
 */
#ifndef GCTRACE_BPF_SCHED_MAPPING_H
#define GCTRACE_BPF_SCHED_MAPPING_H

#include "core/base.h"

/* Sets `*file` if a file is mapped at `address` in the kernel's struct mm_struct at `mm`. */
int find_mapped_file(__u64 mm, __u64 address, __u64 *file);

#endif
