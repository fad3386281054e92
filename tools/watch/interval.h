/* SPDX-License-Identifier: GPL-2.0 */
/* What the report has counted in one interval. Pairs are outbound, then inbound. */
#ifndef WATCH_INTERVAL_H
#define WATCH_INTERVAL_H

#include "report/results.h"

#define NR_RECENT 32U
#define NO_TROUBLE NR_FINDING_KINDS
#define OTHER "other"

/**
 * struct row - some traffic, or some operations; what does not apply is 0
 * @service: as in "Lustre" or "IPoIB tcp"
 * @ip_port: the service's
 * @job: its Slurm job
 * @command: its process's name. It cannot be trusted, nor can @peer.
 * @lid: the peer's
 * @peer: its name
 * @qp: the destination QP
 * @ways: packets and bytes
 * @operations: requests that were answered
 * @errors: with an error
 * @p99: the 99th percentile of their latency, in nanoseconds; see group.h
 * @timed: their row of the report, until the next interval begins
 * @trouble: the worst kind of finding that it has had lately
 */
struct row {
	const char *service;
	u16 ip_port;
	u32 job;
	char command[16];
	u32 lid;
	char peer[64];
	u32 qp;
	struct volume ways[2];
	u64 operations;
	u64 errors;
	u64 p99;
	const struct operation_row *timed;
	enum finding_kind trouble;
};

struct rows {
	struct row *at;
	u32 count;
	u32 room;
};

/**
 * struct recent - a finding, kept for longer than its interval
 * @key: the report's for it
 * @kind: its kind
 * @time: of its latest occurrence
 * @noticed: the end of the interval that it last came in
 * @count: occurrences in that interval
 * @text: its words
 */
struct recent {
	struct table_key key;
	enum finding_kind kind;
	u64 time;
	u64 noticed;
	u64 count;
	char text[400];
};

/**
 * struct overview - all about an interval but its rows
 * @period: from when to when
 * @host: whose ports these are; empty if they are of several
 * @adapter: their names, with commas between
 * @nr_ports: how many
 * @state: the least of their logical states, or 0 if none is known
 * @speed: the sum of theirs, in bits a second
 * @seen: what the rows add up to
 * @unseen: what else crossed the ports, by their counters
 * @has_unseen: that is known, as it never is of a file
 * @filtered: a filter adds to it
 * @lost: packets that the capture lost, which add to it too
 * @lost_before: the last interval lost some, which add to it now if inbound
 * @all_lost: since the start
 * @recent: the latest findings, newest first
 * @nr_recent: how many
 * @nr_unlisted: those of this interval for which @recent had no room
 */
struct overview {
	struct period period;
	char host[64];
	char adapter[128];
	unsigned int nr_ports;
	u8 state;
	u64 speed;
	struct volume seen[2];
	struct volume unseen[2];
	bool has_unseen;
	bool filtered;
	u64 lost;
	bool lost_before;
	u64 all_lost;
	struct recent recent[NR_RECENT];
	unsigned int nr_recent;
	unsigned int nr_unlisted;
};

/**
 * struct interval - the latest; it begins zeroed
 * @overview: the ports and the findings
 * @rows: one for each of the report's conversations and operations
 * @troubles: see troubles_read()
 * @results: the report's, until the next interval begins
 * @accounted: all that has been seen or called unseen since the start
 * @awaited: inbound, and so far neither
 */
struct interval {
	struct overview overview;
	struct rows rows;
	struct table troubles;
	const struct results *results;
	struct volume accounted[2];
	struct volume awaited;
};

/* @crossed is as in a tick, or NULL. */
void interval_read(struct interval *interval, const struct results *results,
		   struct period period, const struct crossed *crossed);

/* Add what only people read: the findings, and the rows' peers and troubles. */
void interval_describe(struct interval *interval);
void interval_free(struct interval *interval);

/* Those two steps, for @interval->rows. Its overview is up to date. */
void rows_read(struct interval *interval);
void rows_describe(struct interval *interval);
struct row *rows_add(struct rows *rows);

/* Bring the overview's findings up to date. */
void recent_read(struct overview *overview, const struct findings *findings);

/* Remember what the findings are about. @troubles begins zeroed. */
void troubles_read(struct table *troubles, const struct findings *findings,
		   u64 now);

/* The worst kind of finding that has been about @row lately, or NO_TROUBLE. */
enum finding_kind trouble_of_row(const struct table *troubles,
				 const struct row *row, u64 now);

static inline void copy_text_within(char *to, const char *from, size_t size)
{
	*(char *)mempcpy(to, from, strnlen(from, size - 1)) = '\0';
}

#define copy_text(to, from) copy_text_within(to, from, sizeof(to))

static inline double per_second(const struct overview *overview, double amount)
{
	u64 span = overview->period.to - overview->period.from;

	return span ? amount * ERF_SECOND / (double)span : 0;
}

static inline double bit_rate(const struct overview *overview, u64 bytes)
{
	return per_second(overview, 8 * (double)bytes);
}

/* All that crossed the ports one way. */
static inline struct volume overview_total(const struct overview *overview,
					   int way)
{
	struct volume total = overview->seen[way];

	volume_add(&total, overview->unseen[way]);
	return total;
}

#endif /* WATCH_INTERVAL_H */
