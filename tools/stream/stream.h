/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What flows through the tool. A source yields items in time order and a sink
 * takes them; a stage is a sink that feeds another.
 */
#ifndef STREAM_STREAM_H
#define STREAM_STREAM_H

#include <linux/opasnc.h>

#include "base/times.h"
#include "stream/fact.h"
#include "stream/registry.h"

/**
 * struct batch - packets that lie one after the other in memory
 * @data: records in the one form of <opasnc/erf.h>, with lengths already
 *	checked, whatever form they were read in.
 * @size: bytes of them
 * @count: how many; at least one
 * @last_time: the time of the last
 * @frame: Wireshark's number for the first, in @file; the rest follow on
 * @file: where they were read, or NULL if live. It outlives the stream.
 * @registry: has their ports
 * @info: after the learn stage, which passes one packet at a time: what is known
 *	of it, or of the last of a run. Else NULL.
 * @comment: words for a pcapng file to put beside its one packet, or NULL
 * @overlaps: that file overlaps another, so no time lies between the two
 */
struct batch {
	const u8 *data;
	size_t size;
	u64 count;
	u64 last_time;
	u64 frame;
	const char *file;
	struct registry *registry;
	struct packet_info *info;
	const char *comment;
	bool overlaps;
};

#define BATCH_COMMENT_MAX 2048 /* with its NUL */

/**
 * struct counts - one port's packets since its capture began
 * @tap: the module's account of them
 * @discarded: taken from the ring but left out on request, and so moved here
 *	from tap.captured
 * @dropped: inbound, and dropped by the chip because a job's queue was full
 * @unseen: by direction: the rest that crossed the port, by its own counters,
 *	but not the tap
 * @has_unseen: the port's counters could be read
 * @final: the capture ended here
 * @unknown: a part of it lacks its counts, so more may have been lost
 * @gap: a time in which packets may be missing that nothing here counts
 */
struct counts {
	struct opasnc_counts tap;
	u64 discarded;
	u64 dropped;
	u64 unseen[2];
	bool has_unseen;
	bool final;
	bool unknown;
	struct period gap;
};

/* What a capture's ports have counted since it began, by direction. */
struct crossed {
	u64 packets[2];
	u64 bytes[2];
	bool final; /* no packet comes after this */
};

enum item_kind {
	ITEM_PORT, /* @port is new; it comes before its other items */
	ITEM_PACKETS,
	ITEM_COUNTS, /* live: once the tap is, when loss grows, and at the end */
	ITEM_STATE, /* live: at the start, and when it changes */
	ITEM_COUNTER, /* an error, discard or transmit-wait counter rose */
	ITEM_NOTE, /* such as a step of the wall clock */

	/* Facts. Each comes before the packets that it is about. */
	ITEM_HOST, /* it needs no @port */
	ITEM_CONNECTION,
	ITEM_OWNER,

	ITEM_TICK, /* live, a few times a second: nothing older will follow */

	/* These are for the flight recorder alone, and are never saved. */
	ITEM_TRIGGER, /* what follows, if a filter lets it, is a trigger */
	ITEM_TRIGGER_END, /* and that was all of it */
	ITEM_EARLY_COUNTS, /* live: they cover packets that are yet to come */
};

/*
 * What an item points to is good until the source is asked for the next one,
 * ports and file names aside. Times are ERF times.
 */
struct item {
	enum item_kind kind;
	u64 time; /* of the first packet, in a batch */
	const struct port *port; /* NULL for packets and ticks */
	u64 frame; /* of the record that an event was read from, or 0 */
	const char *file; /* which holds that record, or NULL */
	union {
		struct batch packets;
		struct counts counts;
		struct port_state state;
		struct {
			const char *name; /* as in sysfs: "port_rcv_errors" */
			u64 value;
			u64 rise;
		} counter;
		const char *note;
		const union fact *fact;
		struct {
			const char *cause;
			bool run_commands;
		} trigger;
		struct {
			u32 unread; /* in the last tick: files that ended badly */
			bool ends_interval; /* see live_config.interval */
			const struct crossed *crossed; /* then, or NULL */
		};
	};
};

static inline bool item_is_fact(const struct item *item)
{
	return item->kind >= ITEM_HOST && item->kind <= ITEM_OWNER;
}

static inline bool item_is_for_recorder(const struct item *item)
{
	return item->kind == ITEM_TRIGGER || item->kind == ITEM_TRIGGER_END ||
	       item->kind == ITEM_EARLY_COUNTS;
}

/* How much of how much: of the files' bytes are read, or of the ring is in use. */
struct progress {
	u64 done;
	u64 total; /* 0 if that is not known */
};

/*
 * Whoever meets an error reports it with log_msg() or log_errno(), and returns -1 or
 * NULL. Those above it only pass it on.
 */
struct source {
	/* 1 for an item, 0 at the end, -1 at the end of a failed stream. */
	int (*next)(struct source *source, struct item *item);
	/* End soon: what is in hand still comes. Safe in a signal handler. */
	void (*stop)(struct source *source);
	void (*close)(struct source *source);
	struct progress (*progress)(const struct source *source);
	/* A port's counts as of now: 0 or -1. NULL unless the source is live. */
	int (*counts)(struct source *source, const struct port *port,
		      struct counts *counts);
	u64 start; /* when the stream begins, or 0 if it is empty */
};

struct sink {
	/* 0, or 1 if it wants no more packets, or -1. */
	int (*put)(struct sink *sink, const struct item *item);
	/* Finish, close the sink that it feeds, and free both. 0 or -1. */
	int (*close)(struct sink *sink);
};

/* Of two results of put() or close(). */
static inline int status_worse(int a, int b)
{
	return a < 0 || b < 0 ? -1 : a | b;
}

static inline u64 counts_lost(const struct counts *counts)
{
	u64 lost = 0;

	for (size_t i = 0; i < ARRAY_SIZE(counts->tap.lost); i++)
		lost += counts->tap.lost[i];
	return lost;
}

/* Given a port's last counts: is that all that it lost? */
static inline bool counts_complete(const struct counts *counts)
{
	return counts->final && !counts->unknown;
}

#endif /* STREAM_STREAM_H */
