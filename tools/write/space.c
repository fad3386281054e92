// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/log.h"
#include "write/space.h"

#define RESERVE_MIN (16ULL << 10) /* for the closing counts */
#define RESERVE_MAX (1ULL << 30)

static u64 memory_total(void)
{
	struct sysinfo info;

	return sysinfo(&info) ? 0 : (u64)info.totalram * info.mem_unit;
}

u64 space_memory(void)
{
	FILE *file = fopen("/proc/meminfo", "re");
	u64 kib = UINT64_MAX >> 10;
	char line[128];

	if (!file)
		return UINT64_MAX;
	while (fgets(line, sizeof(line), file))
		if (sscanf(line, "MemAvailable: %llu", &kib) == 1)
			break;
	fclose(file);
	return kib << 10;
}

/* A diskless node's root is often an overlay, which hides its tmpfs. */
static bool in_memory(const struct statfs *fs)
{
	if (fs->f_type == OVERLAYFS_SUPER_MAGIC)
		return (u64)fs->f_blocks * fs->f_frsize <= memory_total();
	return fs->f_type == TMPFS_MAGIC || fs->f_type == RAMFS_MAGIC;
}

/* Where there was little to begin with, half of that may still be used. */
static u64 room_above(u64 *reserve, u64 wanted, u64 available)
{
	if (!*reserve)
		*reserve = max(min(wanted, available / 2), RESERVE_MIN);
	return available - min(available, *reserve);
}

u64 space_room(struct space *space, int fd)
{
	u64 disk = UINT64_MAX, memory = UINT64_MAX;
	struct statfs fs;

	if (fstatfs(fd, &fs))
		return UINT64_MAX;
	if (fs.f_blocks) {
		u64 size = (u64)fs.f_blocks * fs.f_frsize;

		disk = room_above(&space->disk, min(size / 20, RESERVE_MAX),
				  (u64)fs.f_bavail * fs.f_frsize);
	}
	if (in_memory(&fs))
		memory = room_above(&space->memory, memory_total() / 4,
				    space_memory());
	space->short_of = memory < disk ?
				  "the memory that holds its file system" :
				  "its file system";
	return min(disk, memory);
}

bool space_writable(const char *path, bool replace)
{
	char *copy = xstrdup(path);
	bool writable;

	if (replace && !access(path, F_OK))
		writable = !access(path, W_OK);
	else
		writable = !access(dirname(copy), W_OK | X_OK);
	if (!writable)
		log_msg("cannot write %s: %s; choose another file with -w",
			path, strerror(errno));
	free(copy);
	return writable;
}

const char *space_network(const char *path)
{
	static const struct {
		u32 magic;
		const char *name;
	} kinds[] = {
		{ NFS_SUPER_MAGIC, "NFS" }, { 0x0bd00bd0, "Lustre" },
		{ 0x47504653, "GPFS" },	    { 0x19830326, "BeeGFS" },
		{ 0x00c36400, "Ceph" },	    { 0xff534d42, "CIFS" },
		{ 0xfe534d42, "SMB" },
	};
	char *copy = xstrdup(path);
	struct statfs fs;
	bool known = !statfs(path, &fs) || !statfs(dirname(copy), &fs);

	free(copy);
	for (size_t i = 0; known && i < ARRAY_SIZE(kinds); i++)
		if ((u32)fs.f_type == kinds[i].magic)
			return kinds[i].name;
	return NULL;
}
