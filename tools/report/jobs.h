/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The processes of PSM2 and OPX jobs, and the channels between them. The tap sees
 * all that a process receives, but of what it sends only the large messages. So a
 * rank is heard only at the nodes that it sends to, and never within its own.
 */
#ifndef REPORT_JOBS_H
#define REPORT_JOBS_H

#include "report/clocks.h"
#include "report/findings.h"
#include "report/traffic.h"
#include "track/mpi.h"
#include "track/sequence.h"

#define SILENCE (2 * ERF_SECOND)

/* The collectives that no rank can leave before all have entered. */
enum { NR_MEETINGS = 4 };
int meeting_number(s32 tag); /* or -1 */

struct moment {
	u64 time; /* 0 for never */
	u64 frame_ref;
	bool backlog;
};

/* A rank or a process, as far as it is known. */
struct party {
	u32 job;
	u32 lid;
	u32 context; /* as context_qp() gives it, or 0 */
	u32 pid;
	u32 rank;
	bool has_rank;
};

/**
 * struct process - one that packets are sent to
 * @entry: by LID and context; its successors in that context also by their number
 * @latest: in the first holder of a context: the present one
 * @is: who it is
 * @coverage: its node's capture, or NULL
 * @owned: its node has said who it is
 * @opx: it speaks OPX
 * @parted: a disconnect has come since its latest data
 * @probed: probes have shown it to be silent, now or before
 * @silent: it still is, at the end
 * @gone: it has ended before the rest of its job
 * @probe_run: how many of its latest packets were probes
 * @open_calls: nodes whose connect requests it has not been seen to answer
 * @prober: the LID of the first sender to find it silent
 * @spoke: the last packet that is known to be from it
 * @latest_message: when the last one came; 0 if that was before the capture
 */
struct process {
	struct table_entry entry;
	struct process *latest;
	struct party is;
	struct coverage *coverage;
	bool owned;
	bool opx;
	bool parted;
	bool probed;
	bool silent;
	bool gone;
	u32 probe_run;
	u32 open_calls;
	u32 prober;
	struct moment spoke;
	u64 latest_message;
};

/**
 * struct probes - a sender's, with nothing else between them
 * @first: the first
 * @last: the time of the last
 * @after: the first other packet since then
 * @count: how many
 * @flooded: probes have nearly filled the queue, so that more would be dropped
 */
struct probes {
	struct moment first;
	u64 last;
	struct moment after;
	u32 count;
	bool flooded;
};

/**
 * struct job_channel - all that one process sends to another
 * @entry: by @to, @lid and the sender's number
 * @to: the receiver
 * @from: the sender, or NULL if that is not known
 * @lid: the sender's
 * @rank: the sender's, if @has_rank
 * @has_rank: see @rank
 * @from_start: its first message was seen
 * @first_number: the number of the first that was
 * @messages: how many have arrived
 * @meetings: of those, how many in each such collective of the whole job
 * @envelope: that of the last one
 * @heard: when it came
 * @offering: it is an offer that was never taken
 * @bulk: how many packets of granted data have arrived
 * @volumes: other packets and granted data; each outbound and inbound
 * @probes: the latest
 * @sequences: outbound and inbound; each for PSM2's three flows
 */
struct job_channel {
	struct table_entry entry;
	struct process *to;
	struct process *from;
	u32 lid;
	u32 rank;
	bool has_rank;
	bool from_start;
	u16 first_number;
	u32 messages;
	u32 meetings[NR_MEETINGS];
	struct envelope envelope;
	struct moment heard;
	bool offering;
	u32 bulk;
	struct volume volumes[2][2];
	struct probes probes;
	struct sequence sequences[2][3];
};

/**
 * struct jobs - all of them
 * @findings: where they go
 * @processes: see struct process
 * @channels: see struct job_channel
 * @ranks: leads from a job, LID and rank to the process
 * @nodes: leads from a LID to its capture
 * @silence: silence.c's
 * @offers: offers.c's
 * @stragglers: stragglers.c's
 * @began: when it last began again
 * @clocks: by port index, once the input has ended
 */
struct jobs {
	struct findings *findings;
	struct table processes;
	struct table channels;
	struct table ranks;
	struct table nodes;
	struct silence *silence;
	struct offers *offers;
	struct stragglers *stragglers;
	u64 began;
	const struct clock *clocks;
};

void jobs_init(struct jobs *jobs, struct findings *findings);
void jobs_packet(struct jobs *jobs, struct coverage *coverage,
		 struct packet_info *pi);

/* A counter rose. Returns whether it is that of a job's full queue. */
bool jobs_counter(struct jobs *jobs, struct coverage *coverage,
		  const struct item *item, u64 frame_ref);

/* Judge what is still open. @clocks is NULL until the input has ended. */
void jobs_judge(struct jobs *jobs, const struct clock *clocks);
void jobs_free(struct jobs *jobs);

/* For a running report: use less memory, and begin again when that is full. */
void jobs_keep_small(struct jobs *jobs);
void jobs_forget(struct jobs *jobs, u64 now);

/* These return NULL if it has not been seen. */
struct process *process_at(const struct jobs *jobs, u32 lid, u32 context);
struct coverage *node_coverage(const struct jobs *jobs, u32 lid);

struct party channel_sender(const struct job_channel *channel);

/* How far @a's clock is ahead of @b's; false if their packets do not tell. */
bool jobs_clock_lead(const struct jobs *jobs, const struct coverage *a,
		     const struct coverage *b, s64 *lead);

static inline struct moment moment_of(const struct packet_info *pi)
{
	return (struct moment){ pi->time, pi->frame_ref, pi->backlog };
}

static inline const char *library_name(bool opx)
{
	return opx ? "OPX" : "PSM2";
}

#endif /* REPORT_JOBS_H */
