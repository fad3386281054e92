/* SPDX-License-Identifier: GPL-2.0 */
/*
 * When each port was watched, and where its capture has gaps. Whatever rests on
 * a packet's absence must first ask vantage_doubt().
 */
#ifndef REPORT_VANTAGE_H
#define REPORT_VANTAGE_H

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
};

struct gap {
	struct period period;
	enum doubt why;
};

/**
 * struct vantage - one port's capture
 * @port: the port
 * @announced: the stream has it. A port that only repeats another is left out.
 * @label: as in "node1 hfi1_0"
 * @first: the time of its first packet
 * @last: of its latest item
 * @last_packet: of its latest packet
 * @packets: how many
 * @hinted: packets lost, by the hints in the records
 * @counts: the latest
 * @counts_time: when they came
 * @counted: when the first did, by which time the tap was live
 * @file: where its latest packet was read
 * @file_place: that file, as a place with no frame
 * @closed: nothing has come since final counts
 * @vouched: the latest time for which vantage_doubt() saw no doubt
 * @late: the gaps that came to light after that
 * @late_why: the reason for the last of them
 * @nr_gaps: entries in @gaps
 * @gaps: in order, and apart. When they are too many, neighbours are joined.
 */
struct vantage {
	const struct port *port;
	bool announced;
	char *label;
	u64 first;
	u64 last;
	u64 last_packet;
	u64 packets;
	u64 hinted;
	struct counts counts;
	u64 counts_time;
	u64 counted;
	const char *file;
	u64 file_place;
	bool closed;
	u64 vouched;
	struct period late;
	enum doubt late_why;
	u32 nr_gaps;
	struct gap gaps[256];
};

struct vantages {
	struct vantage **at; /* by port index */
	unsigned int count;
	struct table files;
};

/* A place is a frame number, below the index of its file. */
#define PLACE_FRAME_BITS 44

static inline u64 place_frame(u64 place)
{
	return place & (BIT_ULL(PLACE_FRAME_BITS) - 1);
}

/* NULL for a live capture. */
const char *place_file(const struct vantages *all, u64 place);

void vantages_init(struct vantages *all);
void vantages_free(struct vantages *all);
struct vantage *vantage_of(struct vantages *all, const struct port *port);

void vantage_packet(struct vantages *all, struct vantage *vantage,
		    const struct record *rec, const struct batch *batch);

/* Returns the event's place. */
u64 vantage_event(struct vantages *all, struct vantage *vantage,
		  const struct item *item);
void vantage_gap(struct vantage *vantage, struct period period, enum doubt why);

/* Why a packet that crossed the port in @period might not be in the capture. */
enum doubt vantage_doubt(struct vantage *vantage, struct period period);

/* The same, for an answer that has been given @patience since each request. */
enum doubt vantage_answer(struct vantage *vantage, struct period *asked,
			  u64 patience);

u64 vantage_lost(const struct vantage *vantage);

/* Of those that the stream has: how many, and the index of the first. */
unsigned int vantages_announced(const struct vantages *all);
unsigned int vantages_first(const struct vantages *all);

/* Provenance may come late, so this is worked out at first use. */
const char *vantage_label(struct vantage *vantage);

static inline bool vantage_is_filtered(const struct vantage *vantage)
{
	return vantage->port->filter || vantage->counts.tap.filtered;
}

static inline bool vantage_loss_is_exact(const struct vantage *vantage)
{
	return counts_complete(&vantage->counts) &&
	       !vantage->counts.tap.inexact;
}

/* The first entry stands for no file. */
static inline bool vantages_have_many_files(const struct vantages *all)
{
	return all->files.count > 2;
}

static inline bool periods_overlap(struct period a, struct period b)
{
	return a.to && b.to && a.from <= b.to && b.from <= a.to;
}

#endif /* REPORT_VANTAGE_H */
