/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CLI_RUN_H
#define CLI_RUN_H

#include "cli/options.h"

/* Capture or read, as @o says. Returns an exit status. */
int run(const struct options *o);

#endif /* CLI_RUN_H */
