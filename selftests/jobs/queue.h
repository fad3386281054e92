/* SPDX-License-Identifier: GPL-2.0 */
/* A user context whose header queue is mapped for writing. */
#ifndef JOBS_QUEUE_H
#define JOBS_QUEUE_H

#include <err.h>
#include <fcntl.h>
#include <rdma/hfi/hfi1_user.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

struct queue {
	uint64_t *words;
	unsigned int entries;
	unsigned int entry_words;
};

static inline struct queue queue_open(const char *device)
{
	struct hfi1_user_info user = {
		.userversion = HFI1_USER_SWMAJOR << 16 | HFI1_USER_SWMINOR,
	};
	struct hfi1_ctxt_info context;
	struct hfi1_base_info base;
	int fd = open(device, O_RDWR);
	void *words;

	if (fd < 0 || ioctl(fd, HFI1_IOCTL_ASSIGN_CTXT, &user) ||
	    ioctl(fd, HFI1_IOCTL_CTXT_INFO, &context) ||
	    ioctl(fd, HFI1_IOCTL_USER_INFO, &base))
		err(1, "%s", device);
	words = mmap(NULL, context.rcvhdrq_cnt * context.rcvhdrq_entsize,
		     PROT_READ | PROT_WRITE, MAP_SHARED, fd,
		     (off_t)base.rcvhdr_bufbase);
	if (words == MAP_FAILED)
		err(1, "mapping the queue");
	return (struct queue){ words, context.rcvhdrq_cnt,
			       context.rcvhdrq_entsize / 8 };
}

#endif /* JOBS_QUEUE_H */
