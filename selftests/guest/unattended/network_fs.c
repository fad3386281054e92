// SPDX-License-Identifier: GPL-2.0
/* Preloaded, this makes every path seem to lie on Lustre. */
#include <sys/statfs.h>

int statfs(const char *path, struct statfs *fs)
{
	*fs = (struct statfs){ .f_type = 0x0bd00bd0 };
	return 0;
}
