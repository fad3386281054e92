/* SPDX-License-Identifier: GPL-2.0 */
/* Knowing a packet again at the other end of its way. */
#ifndef REPORT_IDENTITY_H
#define REPORT_IDENTITY_H

#include "report/findings.h"

/**
 * struct identity - what a packet is known by at the other end
 * @id: of what switches leave alone. The upper half is its flow's.
 * @hops: a hash of where it is going, if its LIDs do not say
 * @hops_back: the @hops that its answer will have
 * @ordered: packets of its flow arrive in the order in which they were seen
 * @doubt: why its arrival might not show
 */
struct identity {
	u64 id;
	u32 hops;
	u32 hops_back;
	bool ordered;
	enum doubt doubt;
};

/* False unless it goes to one port, and can be told from other packets. */
bool packet_identify(struct packet_info *pi, struct identity *identity);

#endif /* REPORT_IDENTITY_H */
