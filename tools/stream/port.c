// SPDX-License-Identifier: GPL-2.0
#include <zlib.h>

#include "stream/port.h"

/* Names that differ in up to four neighbouring bytes never share a CRC. */
u64 port_host_id(const char *name)
{
	const Bytef *bytes = (const Bytef *)name;
	size_t len = strlen(name);

	return (u64)(adler32_z(1, bytes, len) >> 16) << 32 |
	       crc32_z(0, bytes, len);
}
