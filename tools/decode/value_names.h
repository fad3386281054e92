/* SPDX-License-Identifier: GPL-2.0 */
/* The names of values. */
#ifndef DECODE_VALUE_NAMES_H
#define DECODE_VALUE_NAMES_H

#include "decode/part.h"

struct value_name {
	u32 value;
	const char *text;
};

/**
 * struct value_names - a table of names
 * @list: in rising order of value
 * @count: how many
 * @when: the packets that it is for
 * @next: a further table for the same field
 */
struct value_names {
	const struct value_name *list;
	u32 count;
	struct condition when;
	const struct value_names *next;
};

/* NULL if this one table has no name for @value. */
const char *name_of(const struct value_names *names, u64 value);

/* The same, for the tables that depend on a MAD's management class. */
const char *mad_attribute_name(u8 class, u16 attribute);

/*
 * The first reason that a status gives, or NULL if it has no name. The
 * direction bit of a directed-route SMP is ignored.
 */
const char *mad_status_name(u8 class, u16 status);

/* How long an RNR NAK's syndrome says to wait. */
u32 rnr_timer_us(u8 syndrome);

/* value_names.c */
extern const struct value_names direction_names, hcrc_names, rcvtype_names;
extern const struct value_names khdrlenerr_names, dcuncerr_names, dcerr_names;
extern const struct value_names rcvtypeerr_names, tiderr_names, lenerr_names;
extern const struct value_names eccerr_names, icrcerr_names, lnh_names,
	l4_names;
extern const struct value_names opcode_names, syndrome_names, etype_names;
extern const struct value_names ip_protocol_names, arp_names;

/* mad_names.c */
extern const struct value_names class_names, method_names, status_names;
extern const struct value_names sa_status_names, common_status_names;
extern const struct value_names attribute_names, sm_attribute_names;
extern const struct value_names dr_direction_names, rmpp_type_names;
extern const struct value_names rmpp_status_names;

/* record_names.c */
extern const struct value_names cm_message_names, cm_reject_names, mtu_names;
extern const struct value_names notice_type_names, trap_names, node_type_names;
extern const struct value_names init_reason_names, down_reason_names;
extern const struct value_names offline_reason_names, speed_names, width_names;
extern const struct value_names physical_state_names, port_state_names;
extern const struct value_names sm_state_names, join_state_names,
	sidr_status_names;

#endif /* DECODE_VALUE_NAMES_H */
