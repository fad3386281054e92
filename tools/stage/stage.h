/* SPDX-License-Identifier: GPL-2.0 */
/* The stages that packets pass on their way from a source to the sinks. */
#ifndef STAGE_STAGE_H
#define STAGE_STAGE_H

#include <signal.h>

#include "filter/filter.h"
#include "stream/stream.h"
#include "stream/tally.h"

struct knowledge;

/**
 * struct learn_config - what the later stages need
 * @tell: facts, to save them: those that come, and what packets teach
 * @skim: nothing else, so that packets pass in batches and with no packet_info
 * @storage: but those with storage headers, which pass alone and with it
 * @runs: only sums, so that a run passes as one batch; see track/runs.h
 */
struct learn_config {
	bool tell;
	bool skim;
	bool storage;
	bool runs;
};

/* Feed @knowledge, and tell the later stages what is known of each packet. */
struct sink *learn_open(struct knowledge *knowledge,
			const struct learn_config *config, struct sink *next);

/**
 * struct trigger_config - what fires the flight recorder
 * @filter: a packet that matches, or NULL
 * @slow: a storage request that has waited for this ERF time, or 0
 * @port: a port that goes down or counts a fault
 * @signalled: this being set; it is then cleared
 * @live: the source yields ticks
 */
struct trigger_config {
	const struct filter *filter;
	u64 slow;
	bool port;
	volatile sig_atomic_t *signalled;
	bool live;
};

/* Puts each such item between an ITEM_TRIGGER and an ITEM_TRIGGER_END. */
struct sink *trigger_open(const struct trigger_config *config,
			  struct knowledge *knowledge, struct sink *next);

/**
 * struct select_config - which packets to pass on
 * @filter: those that match, or NULL
 * @count: no more than this many, or 0
 * @duration: for no longer than this ERF time, or 0
 * @start: from when
 */
struct select_config {
	const struct filter *filter;
	u64 count;
	u64 duration;
	u64 start;
};

static inline bool select_leaves_out(const struct select_config *config)
{
	return config->filter || config->count || config->duration;
}

/* With no @next, it only counts. */
struct sink *select_open(const struct select_config *config,
			 struct tally *tally, struct sink *next);

/**
 * struct edit_config - how to change each packet
 * @snaplen: packet bytes to keep, or 0
 * @headers: keep only management packets whole
 * @mask: zero keys and application data
 */
struct edit_config {
	u32 snaplen;
	bool headers;
	bool mask;
};

static inline bool edit_changes(const struct edit_config *config)
{
	return config->snaplen || config->headers || config->mask;
}

struct sink *edit_open(const struct edit_config *config, struct sink *next);

/*
 * Pass on, in place of each of @registry's ports, a description that says what
 * was done to its packets: the expression @filter, or NULL, and @edit.
 */
struct sink *describe_open(struct registry *registry, const char *filter,
			   const struct edit_config *edit, struct sink *next);

/*
 * Feed both, for as long as @first wants. With a @tally, @second sees the frame
 * numbers of @first's file.
 */
struct sink *tee_open(struct sink *first, struct sink *second,
		      const struct tally *tally);

#endif /* STAGE_STAGE_H */
