/* SPDX-License-Identifier: GPL-2.0 */
/* The files that the arguments of -r stand for. */
#ifndef SOURCE_PATHS_H
#define SOURCE_PATHS_H

#include "source/source.h"

/**
 * struct input_path - one file
 * @name: kept by the registry
 * @listed: it was found in a folder, and need not be a capture
 */
struct input_path {
	const char *name;
	bool listed;
};

/* Returns how many there are in @paths, which is to be freed, or -1. */
int paths_expand(const struct merge_config *config, struct input_path **paths);

#endif /* SOURCE_PATHS_H */
