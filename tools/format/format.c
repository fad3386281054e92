// SPDX-License-Identifier: GPL-2.0
#include <strings.h>

#include "format/format.h"

const struct file_format *format_named(const char *name)
{
	static const struct file_format *const formats[] = {
		&format_erf,
		&format_pcap,
		&format_pcapng,
		NULL,
	};

	for (size_t i = 0; formats[i]; i++)
		if (!strcasecmp(name, formats[i]->name))
			return formats[i];
	return NULL;
}

const struct file_format *format_of_path(const char *path)
{
	const char *dot = strrchr(path, '.');

	/* Wireshark cannot read ERF from a pipe. */
	if (!strcmp(path, "-"))
		return &format_pcapng;
	return (dot ? format_named(dot + 1) : NULL) ?: &format_erf;
}
