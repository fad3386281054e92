// SPDX-License-Identifier: GPL-2.0
/* See shim.h. */

struct shim_cpu shim_cpus[SHIM_CPUS];
unsigned int nr_cpu_ids = SHIM_CPUS, nr_node_ids = 1;
__thread int shim_cpu = -1;

static raw_spinlock_t hotplug_lock;

void raw_spin_lock(raw_spinlock_t *lock)
{
	shim_preempt();
	for (int spins = 0; __atomic_test_and_set(lock, __ATOMIC_ACQUIRE);) {
		if (++spins % 128)
			__builtin_ia32_pause();
		else
			shim_relax();
	}
	shim_preempt();
}

void raw_spin_unlock(raw_spinlock_t *lock)
{
	__atomic_clear(lock, __ATOMIC_RELEASE);
	shim_preempt();
}

/* Fibers share the variable, and their scheduler keeps it for each. */
static noinline __attribute__((no_sanitize("thread"))) void set_cpu(int cpu)
{
	shim_cpu = cpu;
}

void shim_enter(int cpu)
{
	raw_spin_lock(&shim_cpus[cpu].busy);
	set_cpu(cpu);
}

void shim_leave(void)
{
	raw_spin_unlock(&shim_cpus[shim_cpu].busy);
	set_cpu(-1);
}

/* Lend the CPU to its caller, who runs the function there. */
void shim_take_call(void)
{
	int cpu = shim_cpu;

	shim_leave();
	while (READ_ONCE(shim_cpus[cpu].called))
		shim_relax();
	shim_enter(cpu);
}

static void call_cpu(int cpu, void (*fn)(void *), void *arg)
{
	int mine = shim_cpu;

	WRITE_ONCE(shim_cpus[cpu].called, true);
	shim_enter(cpu);
	fn(arg);
	WRITE_ONCE(shim_cpus[cpu].called, false);
	shim_leave();
	set_cpu(mine);
}

void on_each_cpu_mask(const unsigned long *mask, void (*fn)(void *), void *arg,
		      bool wait)
{
	for (int cpu = 0; cpu < nr_cpu_ids; cpu++) {
		if (!test_bit(cpu, mask) || !cpu_online(cpu))
			continue;
		if (cpu == shim_cpu)
			fn(arg);
		else
			call_cpu(cpu, fn, arg);
	}
}

void cpus_read_lock(void)
{
	raw_spin_lock(&hotplug_lock);
}

void cpus_read_unlock(void)
{
	raw_spin_unlock(&hotplug_lock);
}

/* For the CPU's own thread, while it is not on it. */
void shim_set_online(int cpu, bool online)
{
	raw_spin_lock(&hotplug_lock);
	shim_cpus[cpu].offline = !online;
	raw_spin_unlock(&hotplug_lock);
}

void *shim_zalloc(size_t size)
{
	void *memory = aligned_alloc(PAGE_SIZE, round_up(size, PAGE_SIZE));

	return memory ? memset(memory, 0, size) : NULL;
}
