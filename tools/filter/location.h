/* SPDX-License-Identifier: GPL-2.0 */
/* Every fixed address at which a part or a field can lie. */
#ifndef FILTER_LOCATION_H
#define FILTER_LOCATION_H

#include "filter/compiler.h"

/**
 * struct location - a fixed address, and the packets in which it holds
 * @next: another, which fits other packets
 * @layer: the layer that it is in, or PART_SNC
 * @base: the part's offset in the layer
 * @count: how many @tests there are
 * @tests: what else must be so, with addresses that a filter can load
 */
struct location {
	struct location *next;
	u32 layer;
	u32 base;
	u32 count;
	struct condition tests[16];
};

struct location *locations_of_part(struct compiler *c, enum part_id part);
struct location *locations_of_row(struct compiler *c, const struct field *row);

/* @bits with an address that a filter can load. */
struct bit_range location_bits(const struct location *location,
			       struct bit_range bits);

/* The location's layer is there; its tests pass; its part has @len bytes. */
const struct node *location_has_layer(struct compiler *c,
				      const struct location *location);
const struct node *location_passes(struct compiler *c,
				   const struct location *location);
const struct node *location_holds(struct compiler *c,
				  const struct location *location, u32 len);

#endif /* FILTER_LOCATION_H */
