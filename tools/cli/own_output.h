/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps a live capture from capturing its own output on its way through ssh. */
#ifndef CLI_OWN_OUTPUT_H
#define CLI_OWN_OUTPUT_H

#include "cli/options.h"

/* An expression, kept in @texts, that leaves it out, or NULL. It says so. */
const char *own_output_filter(const struct options *o, struct strings *texts);

#endif /* CLI_OWN_OUTPUT_H */
