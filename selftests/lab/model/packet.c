// SPDX-License-Identifier: GPL-2.0
/* The few fields of 9B and 16B packets that the chip looks at. */
#include "model.h"

#include <zlib.h>

#define LRH_9B 8
#define LRH_16B 16
#define GRH_SIZE 40
#define KDETH_SIZE 36
#define TAIL_16B 1
#define HEADER_ROOM 128

/* What follows the BTH of an RC or UC packet, by the opcode's low bits. */
static const u8 extension_len[32] = {
	[0x03] = 4,  [0x05] = 4,  [0x06] = 16, [0x09] = 4,
	[0x0a] = 16, [0x0b] = 20, [0x0c] = 16, [0x0d] = 4,
	[0x0f] = 4,  [0x10] = 4,  [0x11] = 4,  [0x12] = 12,
	[0x13] = 28, [0x14] = 28, [0x16] = 4,  [0x17] = 4,
};

bool packet_is_16b(const struct packet *p)
{
	return p->pbc & PBC_BYPASS;
}

static u32 find_bth(const struct packet *p)
{
	bool bypass = packet_is_16b(p);
	u32 next = bypass ? p->data[8] : p->data[1] & 3;
	u32 local = bypass ? 0x09 : 2;
	u32 lrh = bypass ? LRH_16B : LRH_9B;

	if (next == local)
		return lrh;
	return next == local + 1 ? lrh + GRH_SIZE : 0;
}

static u32 icrc_offset(const struct packet *p)
{
	return p->len - ICRC_SIZE - (packet_is_16b(p) ? TAIL_16B : 0);
}

/* Take a PBC and what follows it. Returns NULL if that is no packet. */
struct packet *packet_create(const u8 *buffer)
{
	u64 pbc = ldq_le_p(buffer);
	u32 len = PBC_DWORDS(pbc) * 4;
	struct packet *p;

	if (len < PBC_SIZE + LRH_9B + BTH_SIZE)
		return NULL;
	len -= PBC_SIZE;

	p = g_malloc0(sizeof(*p) + len + HEADER_ROOM);
	memcpy(p->data, buffer + PBC_SIZE, len);
	p->pbc = pbc;
	p->len = len + (packet_is_16b(p) ? 0 : ICRC_SIZE);
	p->bth = find_bth(p);

	/* A stand-in: the real ICRC masks the fields that switches change. */
	stl_le_p(p->data + icrc_offset(p), crc32(0, p->data, icrc_offset(p)));
	return p;
}

/* This and the next are for 9B: all 16B packets go to one context. */
bool packet_is_management(const struct packet *p)
{
	return p->data[0] >> 4 == 15 && !(p->pbc & PBC_SC4);
}

bool packet_is_multicast(const struct packet *p)
{
	u32 dlid = lduw_be_p(p->data + 2);

	return !packet_is_16b(p) && dlid >= 0xc000 && dlid != 0xffff;
}

static u32 bth_dword(const struct packet *p, u32 n)
{
	return p->bth ? ldl_be_p(p->data + p->bth + 4 * n) : 0;
}

u32 packet_opcode(const struct packet *p)
{
	return bth_dword(p, 0) >> 24;
}

u32 packet_qp(const struct packet *p)
{
	return extract32(bth_dword(p, 1), 0, 24);
}

u32 packet_psn(const struct packet *p)
{
	return extract32(bth_dword(p, 2), 0, 31);
}

u32 packet_kdeth(const struct packet *p)
{
	return ldl_le_p(p->data + p->bth + BTH_SIZE);
}

static u32 after_bth(const struct packet *p)
{
	u32 opcode = packet_opcode(p);

	if (p->type != TYPE_IB)
		return KDETH_SIZE;
	if (opcode < 0x40)
		return extension_len[opcode % 32];
	if (opcode == 0x64 || opcode == 0x65)
		return opcode == 0x64 ? 8 : 12;
	return 0;
}

/* The part that goes to the header queue. Needs the receive type. */
u32 packet_header_len(const struct packet *p)
{
	if (packet_is_16b(p))
		return LRH_16B;
	if (!p->bth)
		return LRH_9B;
	return MIN(p->bth + BTH_SIZE + after_bth(p), icrc_offset(p));
}

/* The rest of what reaches memory, which a 9B packet's ICRC does not. */
u32 packet_payload_len(const struct packet *p)
{
	return (packet_is_16b(p) ? p->len : icrc_offset(p)) -
	       packet_header_len(p);
}

/* Returns the byte that holds a congestion mark, and its bit in @bit. */
static u32 find_mark(const struct packet *p, enum mark which, u8 *bit)
{
	if (packet_is_16b(p)) {
		*bit = which == MARK_FECN ? 0x10 : 0x80;
		return which == MARK_FECN ? 7 : 3;
	}
	*bit = !p->bth ? 0 : which == MARK_FECN ? 0x80 : 0x40;
	return p->bth + 4;
}

bool packet_is_marked(const struct packet *p, enum mark mark)
{
	u8 bit;
	u32 at = find_mark(p, mark, &bit);

	return p->data[at] & bit;
}

void packet_mark(struct packet *p, enum mark mark)
{
	u8 bit;
	u32 at = find_mark(p, mark, &bit);

	p->data[at] |= bit;
}

void packet_corrupt(struct packet *p)
{
	p->data[icrc_offset(p) - 1] ^= 1;
}
