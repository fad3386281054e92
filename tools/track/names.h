/* SPDX-License-Identifier: GPL-2.0 */
/* Which host has which LID, and what to call it. */
#ifndef TRACK_NAMES_H
#define TRACK_NAMES_H

#include "base/table.h"
#include "base/text.h"
#include "stream/per_port.h"
#include "stream/stream.h"
#include "track/message.h"

#define MAX_NAMED_LIDS BIT(17)

/* As a time: as of the item that is passing, even if the clock has gone back. */
#define NAMES_NOW UINT64_MAX

/* Whose word a name is. A later one in this list wins. */
enum name_source {
	NAME_PACKET,
	NAME_PORT, /* a port that is being captured */
	NAME_SAVED, /* a list, by way of a capture file */
	NAME_LIST,
};

/**
 * struct names - a run's
 * @lids: each LID's holder, and its latest before that
 * @by_short_lid: leads straight to those of 16 bits, which every line asks for
 * @by_name: how many LIDs have each name
 * @by_address: leads from an IP address to its LID
 * @by_guid: leads from a GUID to its LID
 * @ports: the LID that each port has
 * @routes: what has been seen of the node at the end of each directed route
 * @tails: the beginnings of SA records that go on in the next segment
 * @news: the LIDs that have changed, as u32s, if @keep_news
 * @checked: a port that names_check_port() found in order, if nothing has changed
 * @keep_news: see names_keep_news()
 * @renewed: a LID has changed hands
 * @unsure: a port has come with no LID, or with another port's
 * @numeric: -n: call every host by its LID
 */
struct names {
	struct table lids;
	struct named **by_short_lid;
	struct table by_name;
	struct table by_address;
	struct table by_guid;
	struct per_port ports;
	struct table routes;
	struct table tails;
	struct text news;
	const struct port *checked;
	bool keep_news;
	bool renewed;
	bool unsure;
	bool numeric;
};

struct label {
	char text[144];
};

void names_init(struct names *names);
void names_free(struct names *names);

/* A name or a node description, made safe to print; empty if it names nobody. */
void host_set_name(struct host *host, const void *text, size_t len);

/* Add what @told says to what is known of its LID. */
void names_learn(struct names *names, const struct host *told,
		 enum name_source source, u64 time);

/* The same, of a port's first LID: what had its GUID elsewhere has moved. */
void names_learn_port(struct names *names, const struct host *told,
		      enum name_source source, u64 time);
void names_learn_address(struct names *names, u32 lid,
			 const struct in6_addr *address, u64 time);

/* Nothing is known of @lid any more, unless a better source says so. */
void names_forget(struct names *names, u32 lid, enum name_source source,
		  u64 time);

/* Anything may now take the place of the name that a port gave @lid. */
void names_release(struct names *names, u32 lid);

/* From now on, take one of the LIDs that are new or have changed; or false. */
void names_keep_news(struct names *names);
bool names_next_news(struct names *names, struct host *host);

/* As of now; NULL if nothing is known. These three take no notice of -n. */
const struct host *host_at(const struct names *names, u32 lid);
const struct host *host_next(const struct names *names,
			     const struct host *after);
bool names_have(const struct names *names, const char *name);

/* @host may be NULL. */
bool host_has_address(const struct host *host, const struct in6_addr *address);

/* Add the one word for the holder of @lid at @time, as lines and tables have it. */
void text_host(struct text *t, const struct names *names, u32 lid, u64 time);

/* What to call the holder of @lid at @time, in a sentence. */
struct label host_label(const struct names *names, u32 lid, u64 time);

/* The same, with one of its addresses, as in "nfs01 (10.0.0.1)". */
struct label host_label_with(const struct names *names, u32 lid, u64 time,
			     const struct in6_addr *address);

/* Its bare name, or else its address; NULL if neither is known. */
const char *host_name(const struct names *names, u32 lid, u64 time);

/* Add those as the members "from" and "to", to follow others in an object. */
void json_hosts(struct text *t, const struct names *names, struct lids lids,
		u64 time);

u32 hosts_count_turns(const struct names *names, struct lids lids, u64 time);

/* A number that changes whenever either LID changes hands. @names may be NULL. */
static inline u32 hosts_turn(const struct names *names, struct lids lids,
			     u64 time)
{
	return names && unlikely(names->renewed) ?
		       hosts_count_turns(names, lids, time) :
		       0;
}

#endif /* TRACK_NAMES_H */
