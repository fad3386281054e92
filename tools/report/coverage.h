/* SPDX-License-Identifier: GPL-2.0 */
/*
 * When each port was watched, and where its capture has gaps. Whatever rests on
 * a packet's absence must first ask coverage_doubt().
 */
#ifndef REPORT_COVERAGE_H
#define REPORT_COVERAGE_H

#include "base/table.h"
#include "stream/batch.h"

/* Why the report cannot tell. */
enum doubt {
	DOUBT_NONE,
	DOUBT_EDGE,
	DOUBT_FILTER,
	DOUBT_LOSS,
	DOUBT_SNAP,
	DOUBT_BREAK,
	DOUBT_UNSEEN,
	DOUBT_AMBIGUOUS,
	DOUBT_CLOCKS,
	DOUBT_LIMIT,
	DOUBT_IDLE,
	DOUBT_UNCOUNTED,
	DOUBT_SKEW,
	DOUBT_MIDWAY,
};

struct gap {
	struct period period;
	enum doubt why;
};

/**
 * struct coverage - one port's capture
 * @port: the port
 * @announced: the stream has it. A port that only repeats another is left out.
 * @label: as in "node1 hfi1_0"
 * @first: the time of its first packet
 * @last: of its latest item
 * @last_packet: of its latest packet
 * @packets: how many
 * @bytes: in the second of its latest packet, and in the one before
 * @hinted: packets lost, by the hints in the records
 * @counts: the latest
 * @counts_time: when they came
 * @counted: when the first did, by which time the tap was live
 * @file: where its latest packet was read
 * @file_ref: that file, as a reference with no frame
 * @live: packets or counts have come, and no final ones since
 * @closed: nothing has come since final counts
 * @vouched: the latest time for which coverage_doubt() saw no doubt
 * @late: the gaps that came to light after that
 * @late_why: the reason for the last of them
 * @overflowed: when the adapter dropped packets at a job's full queue
 * @nr_gaps: entries in @gaps
 * @gaps: in order, and apart. When they are too many, neighbours are joined.
 */
struct coverage {
	const struct port *port;
	bool announced;
	char *label;
	u64 first;
	u64 last;
	u64 last_packet;
	u64 packets;
	u64 bytes[2];
	u64 hinted;
	struct counts counts;
	u64 counts_time;
	u64 counted;
	const char *file;
	u64 file_ref;
	bool live;
	bool closed;
	u64 vouched;
	struct period late;
	enum doubt late_why;
	struct period overflowed;
	u32 nr_gaps;
	struct gap gaps[256];
};

struct coverages {
	struct coverage **at; /* by port index */
	unsigned int count;
	struct table files;
	unsigned int nr_live;
	u64 ended; /* when the latest capture did */
	u64 paused; /* the time between captures, in which none was live */
};

/* A frame reference is a frame number, below the index of its file. */
#define FRAME_REF_BITS 44

static inline u64 frame_ref_number(u64 frame_ref)
{
	return frame_ref & (BIT_ULL(FRAME_REF_BITS) - 1);
}

/* NULL for a live capture. */
const char *frame_ref_file(const struct coverages *all, u64 frame_ref);

void coverages_init(struct coverages *all);
void coverages_free(struct coverages *all);

void coverages_extend(struct coverages *all, const struct port *port);

static inline struct coverage *coverage_of(struct coverages *all,
					   const struct port *port)
{
	if (unlikely(port->index >= all->count))
		coverages_extend(all, port);
	return all->at[port->index];
}

static inline u64 seconds_since_packet(const struct coverage *coverage,
				       u64 time)
{
	return time / ERF_SECOND - coverage->last_packet / ERF_SECOND;
}

/* For a port's first packet, and the first of a second, a file, or after loss. */
void coverage_resume(struct coverages *all, struct coverage *coverage,
		     const struct record *rec, const struct batch *batch);

/* @count packets like @rec have come. */
static inline void coverage_packets(struct coverages *all,
				    struct coverage *coverage,
				    const struct record *rec, u64 count,
				    const struct batch *batch)
{
	u64 time = record_time(rec);

	if (unlikely(batch->file != coverage->file || rec->erf.lctr ||
		     !coverage->live || !coverage->packets ||
		     seconds_since_packet(coverage, time)))
		coverage_resume(all, coverage, rec, batch);
	coverage->packets += count;
	coverage->bytes[0] += count * __be16_to_cpu(rec->erf.wlen);
	coverage->last_packet = time;
	coverage->last = max(coverage->last, time);
}

/* Returns a reference to the event's frame. */
u64 coverage_event(struct coverages *all, struct coverage *coverage,
		   const struct item *item);
void coverage_gap(struct coverage *coverage, struct period period,
		  enum doubt why);

/* Why a packet that crossed the port in @period might not be in the capture. */
enum doubt coverage_doubt(struct coverage *coverage, struct period period);

/* The same, for an answer that has been given @patience since each request. */
enum doubt coverage_answer(struct coverage *coverage, struct period *asked,
			   u64 patience);

/* What crossed the port in the last second or two, at the most. */
u64 coverage_recent_bytes(const struct coverage *coverage, u64 time);

u64 coverage_lost(const struct coverage *coverage);

/* Of those that the stream has: how many, and the index of the first. */
unsigned int coverages_announced(const struct coverages *all);
unsigned int coverages_first(const struct coverages *all);

/* Provenance may come late, so this is worked out at first use. */
const char *coverage_label(struct coverage *coverage);

/* The tap was live by then. */
static inline u64 coverage_start(const struct coverage *coverage)
{
	return min(coverage->first, coverage->counted ?: coverage->first);
}

static inline bool coverage_is_filtered(const struct coverage *coverage)
{
	return coverage->port->filter || coverage->counts.tap.filtered;
}

/* Would a packet that crossed the port at the time of @item have been kept? */
static inline bool coverage_is_live(const struct coverage *coverage,
				    const struct item *item)
{
	return item->kind == ITEM_COUNTS ? !item->counts.discarded :
					   coverage->live;
}

static inline bool coverage_loss_is_exact(const struct coverage *coverage)
{
	return counts_complete(&coverage->counts) &&
	       !coverage->counts.tap.inexact;
}

/* The first entry stands for no file. */
static inline bool coverages_have_many_files(const struct coverages *all)
{
	return all->files.count > 2;
}

static inline bool periods_overlap(struct period a, struct period b)
{
	return a.to && b.to && a.from <= b.to && b.from <= a.to;
}

#endif /* REPORT_COVERAGE_H */
