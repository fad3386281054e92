/* SPDX-License-Identifier: GPL-2.0 */
/* Which headers a packet has and where they lie, for the module and the tool. */
#ifndef OPASNC_LAYERS_H
#define OPASNC_LAYERS_H

#include <linux/opasnc.h>
#include <opasnc/packet.h>

#define LAYER(name) (1U << OPASNC_LAYER_##name)
#define OPA_LAYER_BITS 0x1f /* in an address */
#define L4_LAYERS (LAYER(TCP) | LAYER(UDP) | LAYER(ICMP) | LAYER(ICMPV6))
#define IPOIB_LAYERS (LAYER(IPOIB) | L4_LAYERS)

#define OPA_9B_LEN 8
#define OPA_16B_LEN 16
#define OPA_FM_LEN 8
#define OPA_GRH_LEN 40
#define OPA_BTH_LEN 12
#define OPA_IPOIB_LEN 4
#define OPA_ARP_LEN 56
#define OPA_RC_SEND_FIRST 0x00
/* The most that opasnc_headers_len() yields, management packets aside. */
#define OPA_MAX_HEADERS 256

/**
 * struct opasnc_layers - where a packet's headers lie
 * @present: a bit for each enum opasnc_layer. A header is present when the one
 *	before it says so, even if its own bytes were cut off.
 * @bth: offset of the base transport header
 * @payload: offset of the first byte after the last Omni-Path header
 * @l4: offset of the one of L4_LAYERS that is present
 */
struct opasnc_layers {
	u32 present;
	u32 bth;
	u32 payload;
	u32 l4;
};

struct opasnc_opcode {
	u16 layers;
	u8 len; /* of the headers after the BTH */
	bool opens; /* the payload is the start of a sent message */
};

static inline const struct opasnc_opcode *opasnc_opcode(u8 opcode)
{
	static const struct opasnc_opcode table[256] = {
		/* RC */
		[0x00] = { 0, 0, true },
		[0x03] = { LAYER(IMM), 4 },
		[0x04] = { 0, 0, true },
		[0x05] = { LAYER(IMM), 4, true },
		[0x06] = { LAYER(RETH), 16 },
		[0x09] = { LAYER(IMM), 4 },
		[0x0a] = { LAYER(RETH), 16 },
		[0x0b] = { LAYER(RETH) | LAYER(IMM), 20 },
		[0x0c] = { LAYER(RETH), 16 },
		[0x0d] = { LAYER(AETH), 4 },
		[0x0f ... 0x11] = { LAYER(AETH), 4 },
		[0x12] = { LAYER(AETH) | LAYER(ATOMIC_ACK), 12 },
		[0x13 ... 0x14] = { LAYER(ATOMIC), 28 },
		[0x16 ... 0x17] = { LAYER(IETH), 4 },
		/* UC */
		[0x23] = { LAYER(IMM), 4 },
		[0x25] = { LAYER(IMM), 4 },
		[0x26] = { LAYER(RETH), 16 },
		[0x29] = { LAYER(IMM), 4 },
		[0x2a] = { LAYER(RETH), 16 },
		[0x2b] = { LAYER(RETH) | LAYER(IMM), 20 },
		/* UD */
		[0x64] = { LAYER(DETH), 8, true },
		[0x65] = { LAYER(DETH) | LAYER(IMM), 12, true },
		/* PSM2 and OPX, with TID RDMA in their midst */
		[0xc0 ... 0xdf] = { LAYER(KDETH), 36 },
		[0xe0] = { LAYER(KDETH) | LAYER(RETH), 36 },
		[0xe1] = { LAYER(KDETH) | LAYER(AETH), 36 },
		[0xe2 ... 0xe3] = { LAYER(KDETH), 36 },
		[0xe4] = { LAYER(KDETH) | LAYER(RETH), 36 },
		[0xe5] = { LAYER(KDETH) | LAYER(AETH), 36 },
		[0xe6] = { LAYER(KDETH), 36 },
		[0xe7] = { LAYER(KDETH) | LAYER(AETH), 36 },
		[0xe8 ... 0xff] = { LAYER(KDETH), 36 },
	};

	return &table[opcode];
}

/* IPoIB has no opcode of its own. It is known by an EtherType and two zeros. */
static inline bool opasnc_is_ipoib(const struct opasnc_packet *pkt, u32 at)
{
	u32 word;

	if (at + OPA_IPOIB_LEN > pkt->known ||
	    at + OPA_IPOIB_LEN + OPA_ICRC_LEN > pkt->len)
		return false;
	word = opasnc_packet_be32(pkt, at);
	return word == 0x08000000 || word == 0x08060000 || word == 0x80350000 ||
	       word == 0x86dd0000;
}

static inline u32 opasnc_l4_layer(u32 protocol, bool ipv6)
{
	if (protocol == 6)
		return LAYER(TCP);
	if (protocol == 17)
		return LAYER(UDP);
	if (ipv6)
		return protocol == 58 ? LAYER(ICMPV6) : 0;
	return protocol == 1 ? LAYER(ICMP) : 0;
}

/*
 * The layer of what the IP packet after the IPoIB header at @at carries, or 0.
 * Of IPv6's extensions, one of 8 bytes is passed: hop-by-hop options or a first
 * fragment's header.
 */
static inline u32 opasnc_locate_l4(const struct opasnc_packet *pkt, u32 at,
				   u32 *l4)
{
	u32 ethertype = opasnc_packet_be32(pkt, at) >> 16, first, word;

	at += OPA_IPOIB_LEN;
	if (at + 12 > pkt->known)
		return 0;
	first = opasnc_packet_be32(pkt, at) >> 24;
	word = opasnc_packet_be32(pkt, at + 4);
	if (ethertype == 0x0800 && first >= 0x45 && first <= 0x4f) {
		*l4 = at + (first & 0xf) * 4;
		if (word & 0x1fff)
			return 0;
		word = opasnc_packet_be32(pkt, at + 8);
		return opasnc_l4_layer(word >> 16 & 0xff, false);
	}
	if (ethertype != 0x86dd || first >> 4 != 6)
		return 0;
	*l4 = at + 40;
	first = word >> 8 & 0xff;
	if ((first && first != 44) || *l4 + 4 > pkt->known)
		return opasnc_l4_layer(first, true);
	word = opasnc_packet_be32(pkt, *l4);
	*l4 += 8;
	return word & (first ? 0xfff8 : 0xff0000) ?
		       0 :
		       opasnc_l4_layer(word >> 24, true);
}

static __always_inline void
opasnc_locate_transport(const struct opasnc_packet *pkt, u32 wanted,
			struct opasnc_layers *l)
{
	const struct opasnc_opcode *op;

	l->present |= LAYER(BTH);
	l->payload = l->bth + OPA_BTH_LEN;
	if (unlikely(l->bth + 8 > pkt->known))
		return;

	op = opasnc_opcode(opasnc_packet_be32(pkt, l->bth) >> 24);
	l->present |= op->layers | LAYER(PAYLOAD);
	l->payload += op->len;
	if (op->layers & LAYER(DETH) &&
	    (opasnc_packet_be32(pkt, l->bth + 4) & 0xffffff) <= 1)
		l->present |= LAYER(MAD);
	else if (wanted & IPOIB_LAYERS && op->opens &&
		 opasnc_is_ipoib(pkt, l->payload))
		l->present |= LAYER(IPOIB) |
			      opasnc_locate_l4(pkt, l->payload, &l->l4);
}

/**
 * opasnc_locate() - find a packet's headers
 * @pkt: the packet
 * @wanted: layers that the caller cares for. IPoIB costs a look at the
 *	payload, and is only found on request.
 * @l: the result
 */
static __always_inline void opasnc_locate(const struct opasnc_packet *pkt,
					  u32 wanted, struct opasnc_layers *l)
{
	u32 next = 0; /* as in a 9B header: 2 is a BTH, 3 a GRH */

	l->l4 = 0;
	if (likely(!snc_is_bypass(pkt->direction, pkt->word))) {
		l->present = LAYER(9B);
		l->bth = OPA_9B_LEN;
		if (likely(pkt->known >= OPA_9B_LEN))
			next = opasnc_packet_be32(pkt, 0) >> 16 & 3;
	} else if (pkt->known >= 8 &&
		   (opasnc_packet_be32(pkt, 4) >> 5 & 3) == 2) {
		u32 l4 = pkt->known < 12 ? 0 : opasnc_packet_be32(pkt, 8) >> 24;

		l->present = LAYER(16B);
		l->bth = OPA_16B_LEN;
		if (l4 == 0x08) {
			l->present |= LAYER(FM) | LAYER(PAYLOAD) | LAYER(MAD);
			l->payload = OPA_16B_LEN + OPA_FM_LEN;
			return;
		}
		next = l4 == 0x09 ? 2 : l4 == 0x0a ? 3 : 0;
	} else {
		/* 8B and 10B, which hfi1 does not send, stay opaque. */
		l->present = 0;
		l->bth = OPA_16B_LEN;
	}

	l->payload = l->bth;
	if (unlikely(next == 3)) {
		l->present |= LAYER(GRH);
		l->bth += OPA_GRH_LEN;
	}
	if (likely(next >= 2))
		opasnc_locate_transport(pkt, wanted, l);
}

/* Where a layer that is present begins. */
static inline u32 opasnc_layer_offset(const struct opasnc_layers *l, u32 layer)
{
	u32 after_bth = l->bth + OPA_BTH_LEN;

	switch (layer) {
	case OPASNC_LAYER_9B:
	case OPASNC_LAYER_16B:
		return 0;
	case OPASNC_LAYER_FM:
		return OPA_16B_LEN;
	case OPASNC_LAYER_GRH:
		return l->bth - OPA_GRH_LEN;
	case OPASNC_LAYER_BTH:
		return l->bth;
	case OPASNC_LAYER_DETH:
	case OPASNC_LAYER_ATOMIC:
	case OPASNC_LAYER_KDETH:
		return after_bth;
	case OPASNC_LAYER_RETH:
	case OPASNC_LAYER_AETH:
		return after_bth + (l->present & LAYER(KDETH) ? 8 : 0);
	case OPASNC_LAYER_ATOMIC_ACK:
		return after_bth + 4;
	case OPASNC_LAYER_IMM:
	case OPASNC_LAYER_IETH:
		return l->payload - 4;
	case OPASNC_LAYER_TCP ... OPASNC_LAYER_ICMPV6:
		return l->l4;
	default:
		return l->payload;
	}
}

/*
 * Is a message of @len bytes what the payload holds, or begins? Padding and a 16B
 * packet's tail are up to 8 bytes.
 */
static inline bool opasnc_payload_is(const struct opasnc_packet *pkt,
				     const struct opasnc_layers *l, u32 len)
{
	u32 room = pkt->len - OPA_ICRC_LEN - l->payload;

	if (opasnc_packet_be32(pkt, l->bth) >> 24 == OPA_RC_SEND_FIRST)
		return len >= room - min(room, 8U);
	return len <= room && room - len <= 8;
}

static inline bool opasnc_ipv4_sum_is_right(const struct opasnc_packet *pkt,
					    u32 at, u32 len)
{
	u64 sum = 0;

	for (; len; len -= 4, at += 4)
		sum += opasnc_packet_be32(pkt, at);
	return !((u32)((sum >> 32) + (sum >> 16 & 0xffff) + (sum & 0xffff)) %
		 0xffff);
}

/*
 * The IP header at @at, of @len bytes, with that of TCP, UDP or ICMP. Any other
 * protocol's counts as data.
 */
static inline u32 opasnc_with_l4(const struct opasnc_packet *pkt,
				 const struct opasnc_layers *l, u32 at, u32 len)
{
	if (!(l->present & L4_LAYERS))
		return len;
	len = l->l4 - at;
	if (!(l->present & LAYER(TCP)))
		return len + 8;
	if (l->l4 + 16 > pkt->known)
		return len + 12;
	return len + (opasnc_packet_be32(pkt, l->l4 + 12) >> 28) * 4;
}

static inline u32 opasnc_ipv4_headers_len(const struct opasnc_packet *pkt,
					  const struct opasnc_layers *l, u32 at)
{
	u32 first = opasnc_packet_be32(pkt, at), total = first & 0xffff;
	u32 len = (first >> 24 & 0xf) * 4;

	if (first >> 28 != 4 || len < 20 || at + len > pkt->known ||
	    !opasnc_payload_is(pkt, l, OPA_IPOIB_LEN + total) ||
	    !opasnc_ipv4_sum_is_right(pkt, at, len))
		return 0;
	return min(opasnc_with_l4(pkt, l, at, len), total);
}

/* With no checksum, the start of a long message needs a known protocol too. */
static inline u32 opasnc_ipv6_headers_len(const struct opasnc_packet *pkt,
					  const struct opasnc_layers *l, u32 at)
{
	u32 total = 40 + (opasnc_packet_be32(pkt, at + 4) >> 16);

	if (opasnc_packet_be32(pkt, at) >> 28 != 6 ||
	    !opasnc_payload_is(pkt, l, OPA_IPOIB_LEN + total) ||
	    (!(l->present & L4_LAYERS) && at + total > pkt->len))
		return 0;
	return min(opasnc_with_l4(pkt, l, at, 40), total);
}

/*
 * The length of the ARP packet, or the IP and transport headers, at @at. It is 0
 * unless they pass checks that an application's data does not pass by accident.
 */
static inline u32 opasnc_ip_headers_len(const struct opasnc_packet *pkt,
					const struct opasnc_layers *l, u32 at)
{
	u32 ethertype = opasnc_packet_be32(pkt, l->payload) >> 16;

	if (at + 8 > pkt->known)
		return 0;
	if (ethertype == 0x0800)
		return opasnc_ipv4_headers_len(pkt, l, at);
	if (ethertype == 0x86dd)
		return opasnc_ipv6_headers_len(pkt, l, at);
	/* InfiniBand's and IPv4's addresses, of 20 and 4 bytes */
	if (opasnc_packet_be32(pkt, at) != 0x00200800 ||
	    opasnc_packet_be32(pkt, at + 4) >> 8 != 0x140400 ||
	    !opasnc_payload_is(pkt, l, OPA_IPOIB_LEN + OPA_ARP_LEN))
		return 0;
	return OPA_ARP_LEN;
}

/*
 * Where the application's data begins: nowhere in a management packet, after
 * the IP headers in IPoIB, else after the Omni-Path headers. @l must have been
 * found with IPoIB wanted.
 */
static inline u32 opasnc_headers_len(const struct opasnc_packet *pkt,
				     const struct opasnc_layers *l)
{
	u32 len = l->payload, ip = 0;

	if (l->present & LAYER(MAD))
		return pkt->len;
	if (l->present & LAYER(IPOIB))
		ip = opasnc_ip_headers_len(pkt, l, len + OPA_IPOIB_LEN);
	return min(ip ? len + OPA_IPOIB_LEN + ip : len, pkt->len);
}

/* Is it the first packet of an RC send, RDMA write or response to a read? */
static inline bool opasnc_begins_message(const struct opasnc_packet *pkt,
					 const struct opasnc_layers *l)
{
	const u32 opcodes = 1 << 0x00 | 1 << 0x04 | 1 << 0x05 | 1 << 0x06 |
			    1 << 0x0a | 1 << 0x0d | 1 << 0x10 | 1 << 0x17;
	u32 opcode;

	if ((l->present & (LAYER(BTH) | LAYER(PAYLOAD))) !=
	    (LAYER(BTH) | LAYER(PAYLOAD)))
		return false;
	opcode = opasnc_packet_be32(pkt, l->bth) >> 24;
	return opcode < 32 && opcodes >> opcode & 1;
}

/* The chip fills in the ICRC, so the two ends would not agree on it. */
static inline u32 opasnc_readable_len(const struct opasnc_packet *pkt)
{
	if (pkt->len < OPA_ICRC_LEN)
		return pkt->known;
	return min(pkt->known, pkt->len - OPA_ICRC_LEN);
}

/* How much of a layer can be read: 0 if it is absent. */
static inline u32 opasnc_layer_len(const struct opasnc_packet *pkt,
				   const struct opasnc_layers *l, u32 layer)
{
	u32 offset, end = opasnc_readable_len(pkt);

	if (!(l->present & 1U << layer))
		return 0;
	offset = opasnc_layer_offset(l, layer);
	return end > offset ? end - offset : 0;
}

/* As opasnc_load(), for a caller that has @end from opasnc_readable_len(). */
static __always_inline u32 opasnc_load_before(const struct opasnc_packet *pkt,
					      const struct opasnc_layers *l,
					      u32 end, u32 address)
{
	u32 layer = address >> OPASNC_LOAD_LAYER_SHIFT & OPA_LAYER_BITS;
	u32 at, word;

	if (address & OPASNC_LOAD_META) {
		if (address == OPASNC_META_LAYERS)
			return l->present;
		if (address == OPASNC_META_LEN)
			return pkt->len;
		if (address == OPASNC_META_DIRECTION)
			return pkt->direction;
		return address == OPASNC_META_WORD_LOW ? pkt->word :
							 pkt->word >> 32;
	}
	if (!(l->present & 1U << layer))
		return 0;
	at = likely(layer == OPASNC_LAYER_BTH) ? l->bth :
						 opasnc_layer_offset(l, layer);
	if (address & OPASNC_LOAD_LEN)
		return end > at ? end - at : 0;
	at += address & OPASNC_LOAD_OFFSET;
	if (at + 4 > end)
		return 0;
	word = opasnc_packet_be32(pkt, at);
	return address & OPASNC_LOAD_LE ? __builtin_bswap32(word) : word;
}

/* What a filter's load from @address yields; see <linux/opasnc.h>. */
static __always_inline u32 opasnc_load(const struct opasnc_packet *pkt,
				       const struct opasnc_layers *l,
				       u32 address)
{
	return opasnc_load_before(pkt, l, opasnc_readable_len(pkt), address);
}

#endif /* OPASNC_LAYERS_H */
