// SPDX-License-Identifier: GPL-2.0
/* The known bytes of performance management. */
#include "decode/proto/mad.h"

#define TO_THE_END 2048
#define IB_DATA 64 /* where an InfiniBand performance MAD has its attribute */

/* clang-format off */
/* ErrorInfo's answer quotes the packets that were in error. */
static const struct attribute_bytes pm_requests[] = {
	{ 0x40, BYTES({ 0, 1 }, { 4, 8 }) },
	{ 0x41, FIRST(36) },
	{ 0x42, FIRST(40) },
	{ 0x43, FIRST(36) },
	{ 0x44, FIRST(36) },
	{}
};

static const struct attribute_bytes pm_replies[] = {
	{ 0x01, CLASS_PORT_INFO },
	{ 0x12, NULL, FIRST(44) },
	{ 0x1d, NULL, FIRST(72) },
	{ 0x40, BYTES({ 0, 1 }, { 4, 210 }, { 216, TO_THE_END }) },
	{ 0x41, FIRST(36) },
	{ 0x42, FIRST(TO_THE_END) },
	{ 0x43, BYTES({ 0, 36 }, { 40, TO_THE_END }) },
	{ 0x44, FIRST(36) },
	{}
};

/* clang-format on */

void pm_keep(struct known_copy *k)
{
	s32 at = k->p->layers.payload;
	bool answered = field_value(k->p, FIELD_MAD_METHOD) & METHOD_RESPONSE &&
			!field_value(k->p, FIELD_STATUS);

	keep_attribute(k, answered ? pm_replies : pm_requests, k->attribute,
		       at + (k->opa ? MAD_HEADER_LEN : IB_DATA), 0);
}
