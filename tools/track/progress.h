/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What happens between a storage request and its reply: when the fabric delivered
 * it, and how long the fabric held it up.
 */
#ifndef TRACK_PROGRESS_H
#define TRACK_PROGRESS_H

#include "track/channels.h"
#include "track/exchanges.h"

/* The packet is a try of @exchange. */
void progress_ask(struct knowledge *k, const struct packet_info *pi,
		  struct exchange *exchange);

/* It is neither that nor the reply, but belongs to it. */
void progress_move(const struct packet_info *pi, struct exchange *exchange,
		   bool repeated);

/* It acknowledges or refuses what @forth has carried. */
void progress_acknowledge(struct knowledge *k, struct packet_info *pi,
			  struct channel *forth);

/* It shows that the request has arrived, and so have those before it. */
void progress_arrived(struct knowledge *k, const struct packet_info *pi,
		      struct exchange *exchange);

#endif /* TRACK_PROGRESS_H */
