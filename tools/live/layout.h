/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LIVE_LAYOUT_H
#define LIVE_LAYOUT_H

#include "module.h"

/**
 * layout_supply() - tell the module where hfi1 keeps what it reads
 * @module: the connection
 * @file: BTF that describes hfi1, or NULL to use the kernel's
 * @no_user: set to why user contexts cannot be read, or to NULL if they can.
 *	It is good until the next request on @module.
 *
 * Return: -1 if the module is known to have a wrong layout, or @file is no good.
 */
int layout_supply(struct module *module, const char *file,
		  const char **no_user);

#endif /* LIVE_LAYOUT_H */
