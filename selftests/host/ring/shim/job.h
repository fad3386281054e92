/* SPDX-License-Identifier: GPL-2.0 */
/* A job's receive queue in ordinary memory, and the module's reader on it. */
#ifndef SHIM_JOB_H
#define SHIM_JOB_H

#include "kmod/hfi1/entry.h"
#include "kmod/hfi1/queue.h"

/* The driver's defaults. */
#define JOB_ENTRIES 2048
#define JOB_ENTRY_WORDS 16
#define JOB_BUFFERS 32
#define JOB_BUFFER_LEN (256 << 10)

struct job {
	struct hfi1_queue queue;
	struct shim_rcd rcd;
	struct eager_buffer buffers[JOB_BUFFERS];
	u64 received;
	u32 buffer;
	u32 offset;
};

void job_open(struct job *job, struct opasnc_tap *tap);
void job_close(struct job *job);

/* Write a packet of @len bytes as the chip would; or only its header so far. */
void job_receive(struct job *job, u32 len);
void job_receive_header(struct job *job);

/* One visit of the poller's. Returns how many entries it read. */
u32 job_poll(struct job *job);

#endif /* SHIM_JOB_H */
