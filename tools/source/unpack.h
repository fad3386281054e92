/* SPDX-License-Identifier: GPL-2.0 */
/* Compressed input. */
#ifndef SOURCE_UNPACK_H
#define SOURCE_UNPACK_H

#include "source/input.h"

/* If what @in has read so far is compressed, take it over. */
void unpack_start(struct input *in);

/* As input_fetch(). */
size_t unpack_read(struct input *in, u8 *to, size_t size);
void unpack_free(struct unpack *unpack);

#endif /* SOURCE_UNPACK_H */
