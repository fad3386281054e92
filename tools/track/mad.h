/* SPDX-License-Identifier: GPL-2.0 */
/* Management datagrams as exchanges, and what the CM's share with the others. */
#ifndef TRACK_MAD_H
#define TRACK_MAD_H

#include "track/protocol.h"

#define MAD_PATIENCE (2 * ERF_SECOND)

extern const struct protocol protocol_mad, protocol_cm;

/* What lies in a request's detail. */
struct mad_detail {
	u8 method;
	u8 join_state;
	u8 nr_hops;
	union {
		u8 hops[8]; /* the first of them */
		u8 service[8]; /* the CM's service id */
	};
};

static inline u8 mad_method(const struct request *request)
{
	return ((const struct mad_detail *)request->detail)->method;
}

/* A request's operation is the class and the attribute. */
static inline u8 mad_class(u32 operation)
{
	return operation >> 16;
}

static inline u16 mad_attribute(u32 operation)
{
	return operation;
}

/* Fill in the message's request. False if the base version is not known. */
bool mad_read_request(struct packet_info *pi);

/* Give the message its role; @from_asker tells whose id it has. */
void mad_set_role(struct packet_info *pi, enum message_role role, u64 id,
		  bool from_asker);

/* The message fails, with the value of the field @id for its status. */
void mad_fail(struct packet_info *pi, enum message_failure failure,
	      enum field_id id);

void mad_name(struct text *class, struct text *operation, u32 number);
void mad_describe_method(struct text *t, u8 method, u32 operation);
void mad_describe(struct text *t, const struct request *request,
		  const struct names *names, u64 time);
void mad_explain(struct text *t, struct packet_info *pi);

#endif /* TRACK_MAD_H */
