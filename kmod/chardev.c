// SPDX-License-Identifier: GPL-2.0
/* /dev/opasnc. <linux/opasnc.h> is its manual. */
#include <linux/capability.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/nospec.h>
#include <linux/poll.h>
#include <linux/slab.h>

#include "capture.h"
#include "chardev.h"
#include "compat.h"
#include "driver.h"

/**
 * struct opasnc_file - one open of the device
 * @lock: one ioctl at a time. It is held across user copies, so mmap, which
 *	comes with the mm's lock, must do without it.
 * @capture: set once, by a start that succeeds
 * @refusal: why the last start failed
 */
struct opasnc_file {
	struct mutex lock; /* guards the rest */
	struct opasnc_capture *capture;
	struct opasnc_reason refusal;
};

static struct opasnc_capture *file_capture(const struct file *file)
{
	struct opasnc_file *of = file->private_data;

	/* Pairs with the release in ioctl_start(). */
	return smp_load_acquire(&of->capture);
}

static int ioctl_start(struct opasnc_file *of, struct opasnc_start __user *uarg)
{
	struct opasnc_capture *capture;
	struct opasnc_start args;

	/* The descriptor may have been passed on since it was opened. */
	if (!capable(CAP_NET_RAW))
		return -EPERM;
	if (of->capture)
		return -EBUSY;
	if (copy_from_user(&args, uarg, sizeof(args)))
		return -EFAULT;

	memset(&of->refusal, 0, sizeof(of->refusal));
	capture = opasnc_capture_start(&args, &of->refusal);
	if (IS_ERR(capture))
		return PTR_ERR(capture);

	args.block_size = capture->ring.block_size;
	args.nr_blocks = capture->ring.nr_blocks;
	args.clock_offset = capture->ring.clock_offset;
	if (copy_to_user(uarg, &args, sizeof(args))) {
		opasnc_capture_release(capture);
		return -EFAULT;
	}
	/* Pairs with the acquire in file_capture(). */
	smp_store_release(&of->capture, capture);
	return 0;
}

static int give_blocks(struct opasnc_ring *ring, const u32 __user *give,
		       u32 count)
{
	u32 index;
	int err = 0;

	for (; count && !err; count--, give++)
		err = get_user(index, give) ?: opasnc_ring_give(ring, index);
	return err;
}

static int ioctl_exchange(struct opasnc_capture *capture,
			  struct opasnc_exchange __user *uarg)
{
	struct opasnc_ring *ring = &capture->ring;
	struct opasnc_exchange args;
	int err;

	if (copy_from_user(&args, uarg, sizeof(args)))
		return -EFAULT;
	if (args.reserved)
		return -EINVAL;
	err = give_blocks(ring, u64_to_user_ptr(args.give), args.nr_give);
	if (err || !args.take)
		return err;

	/* Before the take, or a block could follow the "last" ones. */
	args.ended = opasnc_capture_ended(capture);
	args.nr_take = opasnc_ring_take(ring, &args.fence);
	if (copy_to_user(u64_to_user_ptr(args.take), ring->taken,
			 args.nr_take * sizeof(*ring->taken)) ||
	    copy_to_user(uarg, &args, sizeof(args)))
		return -EFAULT;
	return 0;
}

static int ioctl_counts(const struct opasnc_capture *capture,
			struct opasnc_get_counts __user *uarg)
{
	struct opasnc_get_counts args;
	u32 slot;

	if (copy_from_user(&args, uarg, sizeof(args)))
		return -EFAULT;
	if (args.reserved || args.slot >= capture->nr_taps)
		return -EINVAL;
	slot = array_index_nospec(args.slot, OPASNC_MAX_ADAPTERS);
	opasnc_tap_counts(&capture->taps[slot], &args.counts);
	return copy_to_user(uarg, &args, sizeof(args)) ? -EFAULT : 0;
}

static int ioctl_reason(const struct opasnc_file *of,
			struct opasnc_reason __user *uarg)
{
	const struct opasnc_reason *reason = &of->refusal;

	if (of->capture && opasnc_capture_ended(of->capture))
		reason = &of->capture->reason;
	return copy_to_user(uarg, reason, sizeof(*reason)) ? -EFAULT : 0;
}

/* A capture's start has proved where the contexts are; others do that here. */
static int find_owner(struct opasnc_owner *owner, bool capturing)
{
	struct mutex *lock = capturing ? &opasnc_adapters_lock : &opasnc_lock;
	const struct opasnc_adapter *adapter;
	int err;

	if (mutex_lock_killable(lock))
		return -EINTR;
	if (!capturing)
		opasnc_driver_find_contexts();
	adapter = opasnc_adapter_by_id(owner->adapter);
	if (!adapter)
		err = -ENODEV;
	else if (owner->flags & OPASNC_OWNER_CONTEXT)
		err = opasnc_driver_context_owner(adapter, owner);
	else
		err = opasnc_owner_of_qp(adapter, owner);
	mutex_unlock(lock);
	return err;
}

static noinline_for_stack int ioctl_owner(const struct opasnc_file *of,
					  struct opasnc_owner __user *uarg)
{
	struct opasnc_owner owner;

	if (!of->capture && !capable(CAP_NET_RAW))
		return -EPERM;
	if (copy_from_user(&owner, uarg, sizeof(owner)))
		return -EFAULT;
	if (owner.flags & ~OPASNC_OWNER_CONTEXT)
		return -EINVAL;
	return find_owner(&owner, of->capture) ?:
		       (copy_to_user(uarg, &owner, sizeof(owner)) ? -EFAULT :
								    0);
}

static noinline_for_stack int ioctl_next_owner(struct opasnc_capture *capture,
					       struct opasnc_owner __user *uarg)
{
	struct opasnc_owner owner;

	return opasnc_capture_next_owner(capture, &owner) ?:
		       (copy_to_user(uarg, &owner, sizeof(owner)) ? -EFAULT :
								    0);
}

static int ioctl_locked(struct opasnc_file *of, unsigned int cmd,
			void __user *uarg)
{
	switch (cmd) {
	case OPASNC_IOC_START:
		return ioctl_start(of, uarg);
	case OPASNC_IOC_REASON:
		return ioctl_reason(of, uarg);
	case OPASNC_IOC_EXCHANGE:
		return of->capture ? ioctl_exchange(of->capture, uarg) : -ENXIO;
	case OPASNC_IOC_COUNTS:
		return of->capture ? ioctl_counts(of->capture, uarg) : -ENXIO;
	case OPASNC_IOC_STOP:
		return of->capture ? opasnc_capture_stop(of->capture) : -ENXIO;
	case OPASNC_IOC_OWNER:
		return ioctl_owner(of, uarg);
	case OPASNC_IOC_NEXT_OWNER:
		return of->capture ? ioctl_next_owner(of->capture, uarg) :
				     -ENXIO;
	default:
		return -ENOTTY;
	}
}

static long opasnc_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	struct opasnc_file *of = file->private_data;
	int err;

	if (mutex_lock_killable(&of->lock))
		return -EINTR;
	err = ioctl_locked(of, cmd, (void __user *)arg);
	mutex_unlock(&of->lock);
	return err;
}

/*
 * A mapping holds the file, and so the capture and the module, and has its own
 * reference on each page. Splitting or copying it needs no care from us.
 */
static int opasnc_mmap(struct file *file, struct vm_area_struct *vma)
{
	const struct opasnc_capture *capture = file_capture(file);
	unsigned long i;
	int err = 0;

	if (!capture)
		return -ENXIO;
	if (vma->vm_flags & (VM_WRITE | VM_EXEC))
		return -EPERM;
	if (vma->vm_pgoff ||
	    vma->vm_end - vma->vm_start != opasnc_ring_bytes(&capture->ring))
		return -EINVAL;

	vm_flags_clear(vma, VM_MAYWRITE | VM_MAYEXEC);
	vm_flags_set(vma, VM_DONTCOPY | VM_DONTEXPAND | VM_DONTDUMP);
	for (i = 0; i < vma_pages(vma) && !err; i += PTRS_PER_PTE) {
		err = opasnc_map_pages(vma, vma->vm_start + i * PAGE_SIZE,
				       capture->ring.pages + i,
				       min_t(unsigned long, vma_pages(vma) - i,
					     PTRS_PER_PTE));
		cond_resched();
	}
	return err;
}

static __poll_t opasnc_poll(struct file *file, poll_table *wait)
{
	struct opasnc_capture *capture = file_capture(file);

	if (!capture)
		return EPOLLERR;
	poll_wait(file, &capture->ring.wait, wait);
	if (opasnc_capture_ended(capture))
		return EPOLLHUP;
	return (opasnc_ring_ready(&capture->ring) ? EPOLLIN | EPOLLRDNORM : 0) |
	       (opasnc_ring_stirred(&capture->ring) ? EPOLLMSG : 0) |
	       (opasnc_capture_has_owner(capture) ? EPOLLPRI : 0);
}

static int opasnc_open(struct inode *inode, struct file *file)
{
	struct opasnc_file *of;

	if (!capable(CAP_NET_RAW))
		return -EPERM;
	of = kzalloc(sizeof(*of), GFP_KERNEL_ACCOUNT);
	if (!of)
		return -ENOMEM;
	mutex_init(&of->lock);
	file->private_data = of;
	return nonseekable_open(inode, file);
}

static int opasnc_release(struct inode *inode, struct file *file)
{
	struct opasnc_file *of = file->private_data;

	if (of->capture)
		opasnc_capture_release(of->capture);
	kfree(of);
	return 0;
}

static const struct file_operations opasnc_fops = {
	.owner = THIS_MODULE,
	.open = opasnc_open,
	.release = opasnc_release,
	.unlocked_ioctl = opasnc_ioctl,
	.mmap = opasnc_mmap,
	.poll = opasnc_poll,
};

/* As with a packet socket, the capability alone decides who may capture. */
static struct miscdevice opasnc_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = OPASNC_DEVICE,
	.fops = &opasnc_fops,
	.mode = 0444,
};

int opasnc_chardev_init(void)
{
	return misc_register(&opasnc_device);
}

void opasnc_chardev_exit(void)
{
	misc_deregister(&opasnc_device);
}
