/* SPDX-License-Identifier: GPL-2.0 */
/* Where each port's packets go, and which of them did not get there. */
#ifndef REPORT_PATHS_H
#define REPORT_PATHS_H

#include "report/clocks.h"
#include "report/identity.h"

#define PATH_BITS 18

/**
 * struct path - the packets from one port to one destination
 * @entry: by the port and the route, then the LIDs
 * @from: the port
 * @to: the port that has been seen to receive them, or NULL. A LID alone does
 *	not say: it may be on another fabric, or move.
 * @link: between the two; NULL if there was no room
 * @ambiguous: more than one port has
 * @strays: packets that went missing while there was no @to
 */
struct path {
	struct table_entry entry;
	struct vantage *from;
	struct vantage *to;
	struct link *link;
	bool ambiguous;
	u32 strays;
};

/**
 * struct sent - a packet that left a port
 * @path: its path
 * @id: see struct identity
 * @place: its frame
 * @time: when it left
 * @copies: when those left that it could have been mistaken for, and itself
 * @searched: the part of the stream in which its arrival was looked for
 * @doubt: why its arrival might not show
 * @ordered: see struct identity
 * @user: it went to a job's own queue, which may not have been read
 */
struct sent {
	struct path *path;
	u64 id;
	u64 place;
	u64 time;
	struct period copies;
	struct period searched;
	enum doubt doubt;
	bool ordered;
	bool user;
};

struct paths {
	struct findings *findings;
	const struct vantages *vantages;
	struct table table;
	struct table links;
	struct table flows;
	struct table wanted;
	u64 now; /* of the latest arrival, or the end of time */
	struct suspect *suspects; /* a ring */
	u64 oldest;
	u64 newest;
};

void paths_init(struct paths *paths, struct findings *findings,
		const struct vantages *vantages);

/* An outbound packet's; NULL if there is no room, which is noted. */
struct path *path_of(struct paths *paths, const struct packet_info *pi,
		     u32 route);

/* A packet that is like no other has been seen at both ends. */
void path_crossed(struct paths *paths, struct path *path, u64 sent,
		  struct vantage *to, u64 arrived);

/* The least time that the path's packets have lately taken, or NULL. */
const s64 *path_delay(const struct path *path);

/* These two are called for packets in the order in which they left. */
void paths_arrived(struct paths *paths, const struct sent *sent, u64 arrived);
void paths_missing(struct paths *paths, const struct sent *sent);

/* Every arrival, as it comes: it may be that of a packet given up as missing. */
void paths_arrival(struct paths *paths, u64 id, u64 time);

/* Judge the missing packets. Returns the clocks, and frees the rest. */
struct clock *paths_finish(struct paths *paths);

#endif /* REPORT_PATHS_H */
