/* SPDX-License-Identifier: GPL-2.0 */
/* A file that others read at any moment, and so is only ever replaced whole. */
#ifndef WATCH_REPLACE_H
#define WATCH_REPLACE_H

#include "base/text.h"
#include "stream/registry.h"

/* False, with a message, if replacing @path would do harm. */
bool may_replace(const char *path, const struct registry *registry);

/* Do both name one file, which exists? */
bool is_same_file(const char *a, const char *b);

/* Everyone may read the new file. False, with errno, if the old one stays. */
bool replace_file(const char *path, const struct text *text);

#endif /* WATCH_REPLACE_H */
