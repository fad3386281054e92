/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Lines in the making. What has been learnt holds only as a packet passes, so its
 * words are put down then, with the record. The rest can be left to any thread.
 */
#ifndef PRINT_PAGE_H
#define PRINT_PAGE_H

#include "print/print.h"
#include "track/packet_info.h"

/* Each is worked on by one thread at a time, so none shares a cache line. */
struct page {
	struct text drafts;
	struct text lines;
	u8 apart[128];
};

/**
 * struct stamp - what a line begins with
 * @frame: its number, or 0
 * @ns: its time
 * @since: the time that -ttt and -ttttt count from
 */
struct stamp {
	u64 frame;
	u64 ns;
	u64 since;
};

/* @label is the port's name as lines have it. */
void page_add_packet(struct page *page, const struct print_config *config,
		     const struct stamp *stamp, const struct text *label,
		     struct packet_info *pi);

/* The arguments are those of event_describe(). @label may be NULL. */
void page_add_event(struct page *page, const struct print_config *config,
		    const struct stamp *stamp, const struct text *label,
		    const char *type, struct text *summary,
		    struct text *members);

/* Turn the drafts into lines. */
void page_finish(struct page *page, const struct print_config *config);
void page_free(struct page *page);

#endif /* PRINT_PAGE_H */
