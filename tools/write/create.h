/* SPDX-License-Identifier: GPL-2.0 */
/* Creating and removing capture files, with no harm to any other file. */
#ifndef WRITE_CREATE_H
#define WRITE_CREATE_H

#include "write/write.h"

/*
 * A descriptor to write to, or -1 with a message. "-" is standard output. With
 * @replace, @path may exist: a FIFO or a device is opened, and a regular file
 * ends up empty, private and ours.
 */
int create_file(const struct files_config *files, const char *path,
		bool replace);

/* False if it stays, as one does that is being read or written. */
bool remove_file(const struct files_config *files, const char *path);

#endif /* WRITE_CREATE_H */
