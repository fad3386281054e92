/* SPDX-License-Identifier: GPL-2.0 */
/* Which of the ports that files describe are the same one. */
#ifndef SOURCE_IDENTITY_H
#define SOURCE_IDENTITY_H

#include "stream/registry.h"

/*
 * The port that @from describes, registered if it is new. It gets other ids if
 * its own are taken. @from's filter must last; @known is a tree of names.
 */
struct port *identity_describe(struct registry *registry, void **known,
			       const struct port *from);

#endif /* SOURCE_IDENTITY_H */
