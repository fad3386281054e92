/* SPDX-License-Identifier: GPL-2.0 */
/* Tests of a packet's hosts, by what has been learnt of its LIDs. */
#ifndef FILTER_HOST_H
#define FILTER_HOST_H

#include "filter/lexer.h"

/* Is the value in hand a name, and no address? */
bool host_is_named(const struct lexer *lexer);

/* Fail unless that name can be a host's. */
void host_check_name(const struct lexer *lexer);

/* Does the source, or with @dest the destination, have that name or address? */
const struct node *host_test_name(struct compiler *c, const char *name,
				  bool dest);
const struct node *host_test_address(struct compiler *c, const char *address,
				     bool dest);

#endif /* FILTER_HOST_H */
