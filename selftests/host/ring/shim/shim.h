/* SPDX-License-Identifier: GPL-2.0 */
/*
 * As much of the kernel as the module's ring and taps need, for an ordinary
 * program. It orders no more than the kernel's own primitives do.
 *
 * A thread produces records between shim_enter() and shim_leave(), which is a
 * CPU with its interrupts off, and calls shim_interrupts() between packets. A
 * reader needs no CPU.
 */
#ifndef SHIM_H
#define SHIM_H

#include <errno.h>
#include <sched.h>
#include <semaphore.h>
#include <stdlib.h>
#include <time.h>
#include <opasnc/base.h>

#define SHIM_CPUS 1024

/* With SHIM_SCHEDULED the program is the scheduler, and the clock. */
#ifdef SHIM_SCHEDULED
void shim_preempt(void);
void shim_relax(void);
u64 ktime_get_ns(void);
#else
#define shim_preempt() ((void)0)
#define shim_relax() sched_yield()

static inline u64 ktime_get_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}
#endif

#define ktime_to_ns(time) (time)
#define ktime_mono_to_real(time) ((time) + 1700000000 * NSEC_PER_SEC)

/* Small helpers */
#define __user
#define __iomem
#define __percpu
#define ____cacheline_aligned __attribute__((aligned(64)))
#define U16_MAX UINT16_MAX
#define U32_MAX UINT32_MAX
#define SZ_32K (32 << 10)
#define SZ_1M (1 << 20)
#define cpu_to_be16 __cpu_to_be16
#define cpu_to_be32 __cpu_to_be32
#define cpu_to_be64 __cpu_to_be64
#define cpu_to_le64 __cpu_to_le64
#define le64_to_cpu __le64_to_cpu
#define clamp(x, low, high) min(max(x, low), high)
#define clamp_t(type, x, low, high) clamp((type)(x), low, high)
#define round_down(x, y) ((x) & -(y))
#define ilog2(n) (63 - __builtin_clzl(n))
#define rounddown_pow_of_two(n) BIT(ilog2(n))
#define swap(a, b)                     \
	do {                           \
		__auto_type _x = &(a); \
		__auto_type _y = &(b); \
		__auto_type _t = *_x;  \
		*_x = *_y;             \
		*_y = _t;              \
	} while (0)
#define READ_ONCE(x) (shim_preempt(), __atomic_load_n(&(x), __ATOMIC_RELAXED))
/* Only the lists need it, and they do not change while packets flow. */
#define smp_store_release(p, v) (*(p) = (v))
#define WRITE_ONCE(x, v) __atomic_store_n(&(x), v, __ATOMIC_RELAXED)

static inline u64 min_not_zero(u64 a, u64 b)
{
	return a && b ? min(a, b) : a | b;
}

/* Bits */
#define BITS_TO_LONGS(n) (((n) + 63) / 64)

static inline bool test_bit(u32 n, const unsigned long *bits)
{
	return bits[n / 64] & BIT(n % 64);
}

static inline void __set_bit(u32 n, unsigned long *bits)
{
	bits[n / 64] |= BIT(n % 64);
}

static inline bool __test_and_clear_bit(u32 n, unsigned long *bits)
{
	bool was = test_bit(n, bits);

	bits[n / 64] &= ~BIT(n % 64);
	return was;
}

/* Locks */
typedef int atomic_t;
typedef bool raw_spinlock_t;

void raw_spin_lock(raw_spinlock_t *lock);
void raw_spin_unlock(raw_spinlock_t *lock);

#define raw_spin_lock_init(lock) (*(lock) = false)
#define raw_spin_lock_irq raw_spin_lock
#define raw_spin_unlock_irq raw_spin_unlock
#define raw_spin_lock_irqsave(lock, flags) ((flags) = 0, raw_spin_lock(lock))
#define raw_spin_unlock_irqrestore(lock, flags) \
	((void)(flags), raw_spin_unlock(lock))
#define lockdep_assert_held(...) ((void)0)

/* CPUs */
struct shim_cpu {
	raw_spinlock_t busy;
	bool called;
	bool offline;
} ____cacheline_aligned;

extern struct shim_cpu shim_cpus[SHIM_CPUS];
extern unsigned int nr_cpu_ids; /* lower it to spare the loops over CPUs */
extern unsigned int nr_node_ids; /* the CPUs belong to them in turn */
extern __thread int shim_cpu; /* -1 on none */

void shim_enter(int cpu);
void shim_leave(void);
void shim_take_call(void);
void shim_set_online(int cpu, bool online);

static inline void shim_interrupts(void)
{
	if (unlikely(READ_ONCE(shim_cpus[shim_cpu].called)))
		shim_take_call();
}

typedef unsigned long cpumask_var_t[BITS_TO_LONGS(SHIM_CPUS)];

#define smp_processor_id() shim_cpu
#define num_online_cpus() nr_cpu_ids
#define cpu_to_node(cpu) ((int)((cpu) % nr_node_ids))
#define numa_node_id() cpu_to_node(shim_cpu)
#define cpu_online(cpu) (!shim_cpus[cpu].offline)
#define zalloc_cpumask_var(mask, gfp) ((void)(mask), (void)(gfp), true)
#define free_cpumask_var(...) ((void)0)
#define cpumask_set_cpu __set_bit
#define cpumask_clear_cpu __test_and_clear_bit
#define cpumask_copy(to, from) memcpy(to, from, sizeof(cpumask_var_t))
#define cpumask_empty(mask) \
	(!memcmp(mask, (cpumask_var_t){}, sizeof(cpumask_var_t)))
#define for_each_possible_cpu(cpu) SHIM_FOR_CPUS(NULL, &(cpu))
#define for_each_online_cpu for_each_possible_cpu
#define for_each_cpu(cpu, mask) SHIM_FOR_CPUS(mask, &(cpu))
#define SHIM_FOR_CPUS(...) for (int _n = 0; shim_next_cpu(&_n, __VA_ARGS__);)

static inline bool shim_next_cpu(int *n, const unsigned long *mask, void *cpu)
{
	while (*n < nr_cpu_ids && mask && !test_bit(*n, mask))
		++*n;
	*(int *)cpu = *n;
	return (*n)++ < nr_cpu_ids;
}

void cpus_read_lock(void);
void cpus_read_unlock(void);
void on_each_cpu_mask(const unsigned long *mask, void (*fn)(void *), void *arg,
		      bool wait);

/* Each CPU's copy lies a fixed step from the last. */
#define SHIM_PERCPU_STEP 1088L
#define alloc_percpu_gfp(type, ...)                                      \
	({                                                               \
		_Static_assert(sizeof(type) <= SHIM_PERCPU_STEP, #type); \
		shim_zalloc(sizeof(u8[nr_cpu_ids][SHIM_PERCPU_STEP]));   \
	})
#define free_percpu free
#define per_cpu_ptr(ptr, cpu) \
	((typeof(ptr))((uintptr_t)(ptr) + SHIM_PERCPU_STEP * (cpu)))
#define this_cpu_ptr(ptr) per_cpu_ptr(ptr, shim_cpu)
#define __this_cpu_add(x, n) shim_add(this_cpu_ptr(&(x)), n)
#define __this_cpu_inc(x) __this_cpu_add(x, 1)

static inline void shim_add(u64 *counter, u64 n)
{
	WRITE_ONCE(*counter, *counter + n);
}

/* Waking: a reader waits on the semaphore. */
typedef sem_t wait_queue_head_t;

struct irq_work {
	void (*func)(struct irq_work *work);
};

#define init_waitqueue_head(wait) sem_init(wait, 0, 0)
#define wake_up_interruptible sem_post
#define wake_up_interruptible_poll(...) ((void)0)
#define init_irq_work(work, fn) ((work)->func = (fn))

#define irq_work_sync(...) ((void)0)
#define fatal_signal_pending(...) false
#define cond_resched() ((void)0)

static inline void irq_work_queue(struct irq_work *work)
{
	work->func(work);
}

/* Memory. A page is only a token for its node: vmap() allocates. */
typedef int gfp_t;

struct page {
	char token;
};

void *shim_zalloc(size_t size);

#define GFP_KERNEL_ACCOUNT 0
#define __GFP_COMP 0
#define __GFP_NOMEMALLOC 0
#define __GFP_NOWARN 0
#define __GFP_RECLAIM 0
#define __GFP_RETRY_MAYFAIL 0
#define __GFP_THISNODE 0
#define __GFP_ZERO 0
#define PAGE_SIZE 4096
#define kvcalloc(count, size, ...) calloc(count, size)
#define kvfree free
#define alloc_pages_node(node, gfp, order) \
	((void)(gfp), (void)(order), (struct page *)&shim_cpus[node])
#define OPASNC_CAN_SPLIT_PAGES false
#define split_page(...)
#define put_page(page) ((void)(page))
#define vmap(pages, count, ...) \
	((void)(pages), shim_zalloc(PAGE_SIZE * (count)))
#define vunmap free

/* Lists, which must not change while packets flow. */
struct hlist_node {
	struct hlist_node *next;
	struct hlist_head *head;
};

struct hlist_head {
	struct hlist_node *first;
};

static inline void hlist_add_head_rcu(struct hlist_node *node,
				      struct hlist_head *head)
{
	*node = (struct hlist_node){ head->first, head };
	head->first = node;
}

/* Only the first can be removed. */
static inline void hlist_del_rcu(struct hlist_node *node)
{
	node->head->first = node->next;
}

#define hlist_for_each_entry_rcu_notrace(pos, head, member)                   \
	for (struct hlist_node *_n = (head)->first;                           \
	     _n && (pos = container_of(_n, typeof(*(typeof(pos))0), member)); \
	     _n = _n->next)

/* In place of kmod/compat.h. A filter's program is a C function. */
#define OPASNC_COMPAT_H

struct sock_filter;

struct bpf_prog {
	u32 (*run)(const u32 *words);
};

static inline u32 bpf_prog_run(const struct bpf_prog *prog, const u32 *words)
{
	return prog->run(words);
}

/* In place of kmod/hfi1/layout.h: what is read of the driver's context. */
#define OPASNC_HFI1_LAYOUT_H
#define TASK_COMM_LEN 16
#define __aligned(n) __attribute__((aligned(n)))
#define dma_rmb() __atomic_signal_fence(__ATOMIC_SEQ_CST)
#define le64_to_cpup(p) __le64_to_cpu(*(p))

struct shim_rcd {
	void *_RCD_HDRQ, *_RCD_EGR_TIDS;
	u32 _RCD_EGR_ALLOCED, _RCD_EGR_TID_SIZE;
};

#define hfi1_ptr(rcd, member) (((const struct shim_rcd *)(rcd))->_##member)
#define hfi1_get(type, rcd, member) ((type)hfi1_ptr(rcd, member))

#endif /* SHIM_H */
