#include "sched/wait.h"

#define MAX_PATH_STEPS 20

__noinline int wait_copy(struct wait *into, const struct wait *from)
{
	if (!into || !from)
		return 0;
	if (from->duration_ns)
		bpf_probe_read_kernel(into, sizeof(*into), from);
	else
		into->duration_ns = 0;
	return 0;
}

struct holder_search {
	struct explanation *why;
	const struct held_cpu *wanted;
	__u64 least_ns;
	__u64 place;
	bool found;
};

static long look_at_holder(__u64 index, struct holder_search *search)
{
	const struct held_cpu *wanted = search->wanted, *held;

	barrier_var(index);
	if (index >= MAX_CPU_HOLDERS)
		return 1;
	held = &search->why->holders[index];
	search->found = held->name[0] == wanted->name[0] && held->name[1] == wanted->name[1] &&
			held->is_own == wanted->is_own;
	if (search->found || held->ns < search->least_ns) {
		search->least_ns = held->ns;
		search->place = index;
	}
	return search->found;
}

__noinline GLOBAL(holder_add, struct explanation *why, const struct held_cpu *holder)
{
	struct holder_search search = { .least_ns = UNKNOWN_NS };
	struct held_cpu held;
	__u64 place;

	if (!why || !holder)
		return 0;
	copy_argument(&held, holder);
	search.why = why;
	search.wanted = &held;
	short_loop(why->holder_count, MAX_CPU_HOLDERS, look_at_holder, &search);
	place = search.place;
	if (!search.found && why->holder_count < MAX_CPU_HOLDERS)
		place = why->holder_count++;
	barrier_var(place);
	if (place >= MAX_CPU_HOLDERS)
		return 0;
	if (search.found)
		why->holders[place].ns += held.ns;
	else
		why->holders[place] = held;
	return 0;
}

__noinline int wait_keep(struct watch *watch, const struct wait *wait)
{
	struct held_cpu held;
	struct wait *kept;
	__u64 index;

	if (!watch || !wait || !wait->duration_ns)
		return 0;
	index = WAIT_OF((__u64)wait->cause);
	barrier_var(index);
	if (index >= WAIT_AFTER_END)
		return 0;
	kept = &watch->event.why.waits[index];
	/* Workers wake on several CPUs at once. Any one of their waits will do, but not a mix. */
	if (!try_lock(&watch->keeping))
		return 0;
	if (wait->duration_ns > kept->duration_ns)
		wait_copy(kept, wait);
	if (wait->held_us) {
		__builtin_memcpy(held.name, wait->names, sizeof(held.name));
		held.is_own = wait->holder_is_own;
		held.ns = wait->held_us * 1000ULL;
		holder_add(&watch->event.why, &held);
	}
	watch->has_waits = true;
	unlock(&watch->keeping);
	return 0;
}

GLOBAL(wait_described, struct thread *thread, struct watch *watch)
{
	if (!thread || !watch)
		return 0;
	if (thread->role == ROLE_WORKER)
		return wait_keep(watch, &thread->wait);
	if (thread->role == ROLE_COORDINATOR) {
		wait_keep(watch, &watch->newest);
		wait_copy(&watch->newest, &thread->wait);
	}
	return 0;
}

__noinline int wait_add_name(struct wait *wait, __u64 name)
{
	__u64 used = wait ? wait->names_used : 0;
	long size;

	if (!wait || used > WAIT_NAMES_SIZE - WAIT_NAME_SIZE)
		return false;
	size = bpf_probe_read_kernel_str(&wait->names[used], WAIT_NAME_SIZE, (const void *)name);
	if (size > 1)
		wait->names_used += size;
	return size > 1;
}

int wait_name_cgroup(struct wait *wait, __u64 cgroup)
{
	struct cgroup *at = (struct cgroup *)cgroup;

	for (__u32 depth = 0; wait && at && depth < MAX_CGROUP_DEPTH; depth++) {
		struct cgroup *parent = BPF_CORE_READ(at, self.parent, cgroup);

		wait->path_is_whole = !parent;
		if (!parent || !wait_add_name(wait, (__u64)BPF_CORE_READ(at, kn, name)))
			break;
		at = parent;
	}
	return 0;
}

struct path_walk {
	struct dentry *dentry;
	struct mount *mount;
	struct wait *wait;
};

static __always_inline struct mount *mount_of(struct vfsmount *inner)
{
	return (struct mount *)((char *)inner - bpf_core_field_offset(struct mount, mnt));
}

/* One step towards the root. Nonzero ends the walk. */
static long walk_up(__u64 step __attribute__((unused)), struct path_walk *walk)
{
	struct dentry *dentry = walk->dentry, *parent = BPF_CORE_READ(dentry, d_parent);
	struct mount *mount = walk->mount;

	if (dentry == BPF_CORE_READ(mount, mnt.mnt_root)) {
		walk->dentry = BPF_CORE_READ(mount, mnt_mountpoint);
		walk->mount = BPF_CORE_READ(mount, mnt_parent);
		walk->wait->path_is_whole = walk->mount == mount;
		return walk->mount == mount;
	}
	if (!wait_add_name(walk->wait, (__u64)BPF_CORE_READ(dentry, d_name.name))) {
		/* A pipe has no name but its filesystem's. */
		if (!walk->wait->names_used)
			wait_add_name(walk->wait, (__u64)BPF_CORE_READ(dentry, d_sb, s_type, name));
		return 1;
	}
	walk->dentry = parent;
	return parent == dentry;
}

int wait_name_file(struct wait *wait, __u64 file)
{
	struct path_walk walk = { .wait = wait };

	if (!wait || !file)
		return 0;
	walk.dentry = BPF_CORE_READ((struct file *)file, f_path.dentry);
	walk.mount = mount_of(BPF_CORE_READ((struct file *)file, f_path.mnt));
	short_loop(MAX_PATH_STEPS, MAX_PATH_STEPS, walk_up, &walk);
	return 0;
}
