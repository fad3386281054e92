/* SPDX-License-Identifier: GPL-2.0 */
/*
 * InfiniBand's ERF records. A 9B packet is an InfiniBand packet but for its link
 * CRC, and Wireshark decodes Lustre, NFS and NVMe only in these records.
 */
#ifndef FORMAT_INFINIBAND_H
#define FORMAT_INFINIBAND_H

#include "stream/record.h"

#define ERF_TYPE_INFINIBAND 21
#define IB_VCRC_LEN 2
#define IB_MAX_LEN (0x7ff * 4) /* the most that its length field can say */

/* The most that such a record is larger than ours, and than the packet. */
#define IB_GROWTH 8
#define IB_RECORD_MAX (IB_MAX_LEN + 64)

/* Ours have the SnC header in two extension headers, so that nothing is lost. */
#define ERF_EXT_SNC 125

struct erf_snc {
	u8 type;
	u8 port;
	u8 direction;
	u8 reserved;
	__le32 low;
	u8 second_type;
	u8 reserved_too[3];
	__le32 high;
} __packed;

/* @rec as such a record, in @buffer; or @rec itself, if it cannot be one. */
const struct record *infiniband_record(const struct record *rec,
				       u8 buffer[IB_RECORD_MAX]);

/*
 * The SnC header for the @len bytes at @data, of a record whose wlen is @wlen and
 * which has @ours or NULL. Returns the packet's length, without the link CRC.
 */
u32 infiniband_read(const u8 *data, u32 len, u32 wlen,
		    const struct erf_snc *ours, struct snc_header *snc);

#endif /* FORMAT_INFINIBAND_H */
