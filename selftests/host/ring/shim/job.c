// SPDX-License-Identifier: GPL-2.0
/* See job.h. */
#include "job.h"
#include "kmod/hfi1/chip.h"

#define HEADER_WORDS 7
#define HEADER_AT (JOB_ENTRY_WORDS - 1 - HEADER_WORDS)

struct chip_queue hfi1_chip_queue(const struct opasnc_chip *chip, u32 context)
{
	return (struct chip_queue){ .nr_entries = JOB_ENTRIES,
				    .entry_len = JOB_ENTRY_WORDS * 8 };
}

void job_open(struct job *job, struct opasnc_tap *tap)
{
	*job = (struct job){
		.rcd = { shim_zalloc(JOB_ENTRIES * JOB_ENTRY_WORDS * 8),
			 job->buffers, JOB_BUFFERS, JOB_BUFFER_LEN },
	};
	for (int i = 0; i < JOB_BUFFERS; i++)
		job->buffers[i].data = malloc(JOB_BUFFER_LEN);
	if (!hfi1_queue_open(&job->queue, tap, 0, &job->rcd, QUEUE_FROM_NOW))
		abort();
}

void job_close(struct job *job)
{
	for (int i = 0; i < JOB_BUFFERS; i++)
		free((void *)job->buffers[i].data);
	free(job->rcd._RCD_HDRQ);
}

static u64 *next_entry(const struct job *job)
{
	return (u64 *)job->rcd._RCD_HDRQ +
	       job->received % JOB_ENTRIES * JOB_ENTRY_WORDS;
}

void job_receive_header(struct job *job)
{
	next_entry(job)[HEADER_AT + 2] = job->received + 1;
}

/* Returns the RHF's bits that say where it went. */
static u64 place_payload(struct job *job, u32 len)
{
	u64 offset;

	if (job->offset + len > JOB_BUFFER_LEN) {
		job->buffer = (job->buffer + 1) % JOB_BUFFERS;
		job->offset = 0;
	}
	offset = job->offset;
	memset((u8 *)job->buffers[job->buffer].data + offset, 0x5a, len);
	job->offset += round_up(len, 64);
	return RHF_USES_EAGER | job->buffer << 16 | offset / 64 << 32;
}

void job_receive(struct job *job, u32 len)
{
	u64 rhf = place_payload(job, len - HEADER_WORDS * 8 - OPA_ICRC_LEN);

	job_receive_header(job);
	next_entry(job)[JOB_ENTRY_WORDS - 1] =
		rhf | len / 4 | RHF_EAGER << RHF_TYPE_SHIFT |
		(job->received % RHF_SEQUENCES + 1) << 28 |
		2ULL * HEADER_AT << 44;
	job->received++;
}

u32 job_poll(struct job *job)
{
	static u8 bounce[OPA_MAX_LEN];
	u32 done;

	shim_enter(0);
	done = hfi1_queue_read(&job->queue, bounce, QUEUE_BATCH);
	shim_leave();
	return done;
}
