/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LIVE_LAYOUT_H
#define LIVE_LAYOUT_H

#include "live/module.h"

/**
 * layout_supply() - tell the module where hfi1 keeps what it reads
 * @module: the connection
 * @file: BTF that describes hfi1, or NULL to use the kernel's
 *
 * Where it cannot be told, the module goes by what it knows or can find.
 *
 * Return: -1 if the module is known to have a wrong layout, or @file is no good.
 */
int layout_supply(struct module *module, const char *file);

#endif /* LIVE_LAYOUT_H */
