/* SPDX-License-Identifier: GPL-2.0 */
/* Sizes and times as people type them. Each returns false on anything else. */
#ifndef CLI_VALUE_H
#define CLI_VALUE_H

#include "base/spelling.h"
#include "write/write.h"

/* In bytes: so many of @unit, or with a suffix, of KiB, MiB, GiB or TiB. */
bool value_size(const char *text, u64 unit, u64 *bytes);

/* In ERF time: seconds, or such as 250ms and 1h30m. */
bool value_time(const char *text, u64 *time);

/* Packets; or with a unit, a time. */
bool value_extent(const char *text, struct extent *extent);

#endif /* CLI_VALUE_H */
