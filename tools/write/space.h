/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps a capture from harming the node by where and how much it writes. */
#ifndef WRITE_SPACE_H
#define WRITE_SPACE_H

#include <opasnc/base.h>

/**
 * struct space - what is to be left free; zero before the first look
 * @disk: bytes of the file system
 * @memory: bytes of memory, if that is where the file system lies
 * @short_of: what ran out, in words
 */
struct space {
	u64 disk;
	u64 memory;
	const char *short_of;
};

/* How many more bytes may be written to the regular file @fd. */
u64 space_room(struct space *space, int fd);

/* How much memory the node has to spare. */
u64 space_memory(void);

/* Could a file be created beside @path or, with @replace, at it? If not, why. */
bool space_writable(const char *path, bool replace);

/* The name of the network file system that @path would be on, or NULL. */
const char *space_network(const char *path);

#endif /* WRITE_SPACE_H */
