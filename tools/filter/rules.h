/* SPDX-License-Identifier: GPL-2.0 */
/* opapacketcapture's filter and trigger files. */
#ifndef FILTER_RULES_H
#define FILTER_RULES_H

#include "filter/filter.h"

/* Both take a file's text, without comments and with \n for each line's end. */

/* Whether it is meant as rules, right or wrong, and not as an expression. */
bool rules_recognise(const char *text);

/* The expression that the rules stand for, to be freed; or NULL. */
char *rules_translate(const char *text, bool trigger,
		      struct filter_error *error);

#endif /* FILTER_RULES_H */
