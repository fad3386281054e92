/* SPDX-License-Identifier: GPL-2.0 */
/* What bsearch() does not do. */
#ifndef BASE_SEARCH_H
#define BASE_SEARCH_H

#include <opasnc/base.h>

/* The index of the first element that is not before @key; or @count. */
static __always_inline size_t lower_bound(const void *key, const void *sorted,
					  size_t count, size_t size,
					  bool (*is_before)(const void *element,
							    const void *key))
{
	size_t low = 0, high = count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (is_before((const u8 *)sorted + middle * size, key))
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

#endif /* BASE_SEARCH_H */
