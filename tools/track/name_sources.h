/* SPDX-License-Identifier: GPL-2.0 */
/* Where names come from: a saved list, the captured ports, and packets. */
#ifndef TRACK_NAME_SOURCES_H
#define TRACK_NAME_SOURCES_H

#include "track/names.h"
#include "track/packet_info.h"

#define DEFAULT_NAMES "/etc/opasnc/names"

/* Read what the fabric's tools print. Returns 0, or -1 with a message. */
int names_read_list(struct names *names, const char *path);

/* Before the first item: name the ports of files that have yet to begin. */
void names_foresee(struct names *names, const struct registry *registry);

/* Follow a port by its ITEM_PORT, ITEM_STATE and ITEM_COUNTS. */
void names_follow_port(struct names *names, const struct item *item);

/*
 * While @names->unsure: a port whose LID is not known has the one that it sends
 * from, and of two that have one LID, it goes to the one whose packet this is.
 */
void names_check_port(struct names *names, const struct packet_info *pi);

/* What a capture file says of a host. */
void names_learn_saved(struct names *names, const struct host *saved, u64 time);

void names_take_packet(struct names *names, struct packet_info *pi);

static inline bool opcode_is_psm_connect(u8 opcode)
{
	return opcode == OP_PSM_CONNECT_REQUEST ||
	       opcode == OP_PSM_CONNECT_REPLY;
}

bool names_may_learn(const struct names *names, const u8 *packet, u32 known,
		     struct opasnc_layers layers);

/*
 * Only these need to be given to names_take_packet(), and the CM's messages are
 * among them. Every packet that is written passes here, undecoded.
 */
static inline bool packet_may_teach(const struct names *names,
				    const struct opasnc_packet *pkt,
				    const struct opasnc_layers *layers)
{
	if (layers->present & LAYER(KDETH))
		return opcode_is_psm_connect(pkt->span->data[layers->bth]);
	return layers->present & (LAYER(MAD) | LAYER(IPOIB)) &&
	       names_may_learn(names, pkt->span->data, pkt->known, *layers);
}

#endif /* TRACK_NAME_SOURCES_H */
