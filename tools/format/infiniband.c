// SPDX-License-Identifier: GPL-2.0
#include <endian.h>

#include "decode/field.h"
#include "format/infiniband.h"

/* For the others, Wireshark's Omni-Path dissector is the one that knows more. */
static bool suits_infiniband(struct packet *p)
{
	if (!packet_has(p, PART_9B) || !packet_has(p, PART_PAYLOAD) ||
	    packet_has(p, PART_KDETH) || p->view.len > IB_MAX_LEN)
		return false;
	if (p->view.direction == SNC_INBOUND && rhf_is_damaged(p->view.word))
		return false;
	return !packet_has(p, PART_MAD) ||
	       field_value(p, FIELD_MAD_VERSION) == BASE_IB;
}

const struct record *infiniband_record(const struct record *rec,
				       u8 buffer[IB_RECORD_MAX])
{
	const struct snc_header *snc = record_snc(rec);
	const struct erf_snc ours = {
		.type = ERF_EXT_SNC | ERF_MORE,
		.port = snc->port,
		.direction = snc->direction,
		.low = htole32(le64toh(snc->word)),
		.second_type = ERF_EXT_SNC,
		.high = htole32(le64toh(snc->word) >> 32),
	};
	struct record *out = (struct record *)buffer;
	u32 len;
	struct packet p;
	u8 *to;

	packet_init(&p, rec);
	if (!suits_infiniband(&p))
		return rec;
	to = mempcpy(buffer, rec, (const u8 *)snc - (const u8 *)rec);
	to[-8] |= ERF_MORE;
	to = mempcpy(to, &ours, sizeof(ours));
	len = p.view.known;
	memset(mempcpy(to, p.span.data, len), 0, IB_VCRC_LEN + 8);
	if (len == p.view.len)
		len = round_up(len + IB_VCRC_LEN, 8);

	out->erf.type = ERF_TYPE_INFINIBAND | ERF_MORE;
	out->erf.rlen = htobe16(to + len - buffer);
	out->erf.wlen = htobe16(p.view.len + IB_VCRC_LEN);
	return out;
}

/* Other programs differ on whether they count the CRCs, so the packet is asked. */
u32 infiniband_read(const u8 *data, u32 len, u32 wlen,
		    const struct erf_snc *ours, struct snc_header *snc)
{
	u32 claimed = len < OPA_9B_LEN ? 0 : (data[4] << 8 | data[5]) & 0x7ff;

	*snc = (struct snc_header){ SNC_PORT, SNC_DEBUG };
	if (ours) {
		snc->port = ours->port;
		snc->direction = ours->direction;
		snc->word = htole64((u64)le32toh(ours->high) << 32 |
				    le32toh(ours->low));
	} else if (claimed) {
		return 4 * claimed;
	}
	return wlen - min(wlen, (u32)IB_VCRC_LEN);
}
