/* SPDX-License-Identifier: GPL-2.0 */
/* What storage has done, by server and operation, and by Lustre's jobs. */
#ifndef TRACK_OPERATIONS_H
#define TRACK_OPERATIONS_H

#include "track/histogram.h"
#include "track/storage.h"

/**
 * struct operation_totals - of the requests that have been answered
 * @times: their number, and how long they took
 * @ns: the sum of that
 * @errors: those that failed, and not in a routine way
 * @bytes: of data that the others moved
 */
struct operation_totals {
	struct histogram times;
	u64 ns;
	u64 errors;
	u64 bytes;
};

/**
 * struct operation_row - one operation at one server, or one job
 * @entry: in its table
 * @protocol: its protocol
 * @operation: its number there
 * @server: the LID that answered
 * @client: the LID that asked, if the rows go by purpose and there was room
 * @purpose: likewise, though it always has the service
 * @time: of the first request, by which to name the server
 * @job: in a job's row, its id. It comes from a packet: escape it to print it.
 * @by_end: as the clients saw it, and as the server did
 */
struct operation_row {
	struct table_entry entry;
	const struct protocol *protocol;
	u32 operation;
	u32 server;
	u32 client;
	struct purpose purpose;
	u64 time;
	char job[LUSTRE_JOB_LEN + 1];
	struct operation_totals by_end[2];
};

/**
 * struct operations - they can be read at any moment
 * @servers: of struct operation_row
 * @jobs: the same. When it is full, one that has been idle makes room.
 * @left_out: answers that @servers had no room for
 * @jobs_left_out: rows that have gone from @jobs
 */
struct operations {
	struct table servers;
	struct table jobs;
	u64 left_out;
	u64 jobs_left_out;
};

void operations_init(struct operations *all);
void operations_free(struct operations *all);
void operations_forget(struct operations *all);

/* Count a storage exchange that has been answered. */
void operations_add(struct operations *all, const struct storage *storage,
		    const struct exchange *exchange, bool failed);

/* Count any exchange instead, with a row for each client and purpose too. */
void operations_add_for(struct operations *all, struct purpose purpose,
			const struct exchange *exchange, bool failed);

/* The rows of @table, those that took the most time first. The caller frees it. */
const struct operation_row **operations_sorted(const struct table *table);

/* The end that saw more speaks for both, so that nothing counts twice. */
static inline bool row_is_served(const struct operation_row *row)
{
	return row->by_end[1].times.count > row->by_end[0].times.count;
}

static inline const struct operation_totals *
row_totals(const struct operation_row *row)
{
	return &row->by_end[row_is_served(row)];
}

#endif /* TRACK_OPERATIONS_H */
