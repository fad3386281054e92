/* SPDX-License-Identifier: GPL-2.0 */
/* The filter's words that are neither a field nor a part. */
#ifndef DECODE_ALIASES_H
#define DECODE_ALIASES_H

#include "decode/field.h"

/* It stands for an @expression, or else for whichever of two @fields fits. */
struct alias {
	const char *name;
	const char *expression;
	enum field_id fields[2];
};

/* The last has no name. */
extern const struct alias aliases[];

#endif /* DECODE_ALIASES_H */
