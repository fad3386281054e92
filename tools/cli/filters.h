/* SPDX-License-Identifier: GPL-2.0 */
/* The programs that a command line's expressions come to. */
#ifndef CLI_FILTERS_H
#define CLI_FILTERS_H

#include "cli/options.h"

/**
 * struct filters - each is NULL where there is nothing to do
 * @text: all that a packet has to match, as one expression
 * @narrow: that is more than a direction
 * @watches_storage: a trigger has to see every storage request and reply
 * @tap: what the module runs
 * @keep: what the tool runs
 * @trigger: what fires the flight recorder
 */
struct filters {
	const char *text;
	bool narrow;
	bool watches_storage;
	struct filter *tap;
	struct filter *keep;
	struct filter *trigger;
};

/* Returns an exit status. The expressions are kept in @registry. */
int filters_compile(struct filters *filters, const struct options *o,
		    struct registry *registry);

/* At the end of the files: false, with a message, if they name an unknown host. */
bool filters_names_known(const struct filters *filters,
			 const struct knowledge *k);
void filters_free(struct filters *filters);

bool filters_need_knowledge(const struct filters *filters);

/* What the module must keep for the trigger to see, if @wanted is to be saved. */
u32 filters_snaplen(const struct filters *filters, u32 wanted);

#endif /* CLI_FILTERS_H */
