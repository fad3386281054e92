/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the opa-ff library would call an SA request. Its numbers are in logs but
 * not in packets, so they are inferred.
 */
#ifndef DECODE_QUERY_H
#define DECODE_QUERY_H

#include "decode/field.h"

#define SA_SERVICE 0x31
#define SA_PATH 0x35
#define SA_MCMEMBER 0x38
#define SA_TRACE 0x39

extern const struct value_names query_input_names, query_result_names;
extern const struct value_names fabric_operation_names;

/* The packet is an SA request for records. */
bool query_is_asked(struct packet *p);

/* Each is NULL where the packet is not such a request. */
const char *query_input(struct packet *p);
const char *query_result(struct packet *p);
const char *query_operation(struct packet *p);

#endif /* DECODE_QUERY_H */
