/* SPDX-License-Identifier: GPL-2.0 */
/* Why a program refused a connection, in its own terms. */
#ifndef DECODE_PROTO_CM_H
#define DECODE_PROTO_CM_H

#include <opasnc/base.h>

/**
 * struct own_reason - what a REJ's private data says
 * @code: the program's number for it; of an unknown program, the first word
 * @name: what that means, or NULL
 * @routine: healthy nodes say this
 */
struct own_reason {
	u32 code;
	const char *name;
	bool routine;
};

/* Lustre's is known by its magic number. NVMe's has none, so say if it is. */
struct own_reason cm_own_reason(const u8 *data, bool nvme);

#endif /* DECODE_PROTO_CM_H */
