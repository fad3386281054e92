/* SPDX-License-Identifier: GPL-2.0 */
/* What happened between the packets, in words. */
#ifndef PRINT_EVENT_H
#define PRINT_EVENT_H

#include "base/text.h"
#include "stream/stream.h"

/* What has been said of a port; all zeros at first. */
struct port_news {
	u64 lost[ARRAY_SIZE(((struct opasnc_counts *)0)->lost)];
	bool known;
};

/**
 * event_describe() - put an item into words
 * @line: gets a line, with no end, that is safe for a terminal
 * @members: gets the same as members to follow others in a JSON object
 * @item: any but packets
 * @history: that of its port
 *
 * Return: its type, or NULL if it is no news.
 */
const char *event_describe(struct text *line, struct text *members,
			   const struct item *item, struct port_news *history);

#endif /* PRINT_EVENT_H */
