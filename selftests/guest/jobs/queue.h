/* SPDX-License-Identifier: GPL-2.0 */
/* A user context, for programs that play the part of a job's library. */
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

struct context {
	int fd;
	struct hfi1_ctxt_info info;
	struct hfi1_base_info base;
};

static inline struct context context_open(const char *device)
{
	struct hfi1_user_info user = {
		.userversion = HFI1_USER_SWMAJOR << 16 | HFI1_USER_SWMINOR,
	};
	struct context c = { open(device, O_RDWR) };

	if (c.fd < 0 || ioctl(c.fd, HFI1_IOCTL_ASSIGN_CTXT, &user) ||
	    ioctl(c.fd, HFI1_IOCTL_CTXT_INFO, &c.info) ||
	    ioctl(c.fd, HFI1_IOCTL_USER_INFO, &c.base))
		err(1, "%s", device);
	return c;
}

static inline void *context_map(const struct context *c, uint64_t token,
				size_t len, int protection)
{
	void *at = mmap(NULL, len, protection, MAP_SHARED, c->fd, (off_t)token);

	if (at == MAP_FAILED)
		err(1, "mapping a context");
	return at;
}

/* A new context's header queue, mapped for writing. */
static inline struct queue queue_open(const char *device)
{
	struct context c = context_open(device);

	return (struct queue){ context_map(&c, c.base.rcvhdr_bufbase,
					   c.info.rcvhdrq_cnt *
						   c.info.rcvhdrq_entsize,
					   PROT_READ | PROT_WRITE),
			       c.info.rcvhdrq_cnt, c.info.rcvhdrq_entsize / 8 };
}

#endif /* JOBS_QUEUE_H */
