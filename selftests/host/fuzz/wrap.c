// SPDX-License-Identifier: GPL-2.0
/* Calls that the linker sends here, since one process takes many inputs. */
#include <assert.h>
#include <sys/mman.h>

#include "base/spelling.h"

#define LARGE (1 << 20)
#define GUARD 4096

void *__real_calloc(size_t count, size_t size);
void __real_free(void *memory);
void __real_nearest_offer(struct nearest *nearest, const char *name);

static struct mapping {
	u8 *start;
	size_t len;
} mappings[64];
static size_t nr_mappings;

/* ASan would mark every byte of the report's large tables for each input. */
void *__wrap_calloc(size_t count, size_t size)
{
	size_t len = round_up(count * size, (size_t)GUARD);
	u8 *start;

	if (len < LARGE || nr_mappings == ARRAY_SIZE(mappings))
		return __real_calloc(count, size);
	start = mmap(NULL, len + GUARD, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS,
		     -1, 0);
	assert(!mprotect(start, len, PROT_READ | PROT_WRITE));
	mappings[nr_mappings++] = (struct mapping){ start, len + GUARD };
	return start;
}

void __wrap_free(void *memory)
{
	for (size_t i = 0; i < nr_mappings; i++) {
		if (mappings[i].start != memory)
			continue;
		munmap(memory, mappings[i].len);
		mappings[i] = mappings[--nr_mappings];
		return;
	}
	__real_free(memory);
}

/* To compare a mistake with every name would take nearly all of the time. */
void __wrap_nearest_offer(struct nearest *nearest, const char *name)
{
	if (!nearest->name)
		__real_nearest_offer(nearest, name);
}
