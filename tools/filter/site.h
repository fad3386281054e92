/* SPDX-License-Identifier: GPL-2.0 */
/* Every fixed address at which a part or a field can lie. */
#ifndef FILTER_SITE_H
#define FILTER_SITE_H

#include "filter/compiler.h"

/**
 * struct site - one of those
 * @next: another, which fits other packets
 * @layer: the layer that it is in, or PART_SNC
 * @base: the part's offset in the layer
 * @count: how many @tests there are
 * @tests: what else must be so, with addresses that a filter can load
 */
struct site {
	struct site *next;
	u32 layer;
	u32 base;
	u32 count;
	struct test tests[16];
};

struct site *sites_of_part(struct compiler *c, enum part_id part);
struct site *sites_of_row(struct compiler *c, const struct field *row);

/* @bits with an address that a filter can load. */
struct slice site_bits(const struct site *site, struct slice bits);

/* The site's layer is there; its tests pass; its part has @len bytes. */
const struct node *site_has_layer(struct compiler *c, const struct site *site);
const struct node *site_passes(struct compiler *c, const struct site *site);
const struct node *site_holds(struct compiler *c, const struct site *site,
			      u32 len);

#endif /* FILTER_SITE_H */
