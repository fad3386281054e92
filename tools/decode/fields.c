// SPDX-License-Identifier: GPL-2.0
/* The table of fields, and the shorthand that fields.def is written in. */
#include "decode/field.h"

/* clang-format off */

/* Bits @high to @low of a part's big-endian word, little-endian word or byte */
#define OWN_BITS(at, high, low) BITS(IN_PART | (at), high, low)
#define LE_BITS(at, high, low) OWN_BITS(OPASNC_LOAD_LE | (at), high, low)
#define W(at, high, low) .bits = { OWN_BITS(at, high, low) }
#define LE(at, high, low) .bits = { LE_BITS(at, high, low) }
#define B(at, high, low) \
	W((at) & ~3, 24 - (at) % 4 * 8 + (high), 24 - (at) % 4 * 8 + (low))

/* Big-endian numbers, and strings of bytes */
#define U8(at) B(at, 7, 0)
#define U16(at) B(at, 7, -8)
#define U24(at) B(at, 7, -16)
#define U32(at) W(at, 31, 0)
#define U64(at) JOIN(OWN_BITS(at, 31, 0), OWN_BITS((at) + 4, 31, 0))
#define JOIN(upper, lower) .bits = { upper, lower }
#define SPAN(at, len) .offset = at, .size = len

/* Bits that lie outside the part */
#define META(address, high, low) .bits = { BITS(address, high, low) }
#define LOW(high, low) META(OPASNC_META_WORD_LOW, high, low)
#define HIGH(high, low) META(OPASNC_META_WORD_HIGH, (high) - 32, (low) - 32)
#define QP_BITS(high, low) META(OPASNC_LOAD(OPASNC_LAYER_BTH, 4), high, low)
#define REQ_BITS(at, high, low) .bits = { MAD_BITS(24 + (at), high, low) }
#define SC_WITH(bit) \
	JOIN(BITS(OPASNC_META_WORD_LOW, bit, bit), OWN_BITS(0, 31, 28))

/* Options */
#define NAMES(of) .names = &of##_names
#define PRIVATE .secrecy = SECRECY_PRIVATE
#define SECRET .secrecy = SECRECY_SECRET
#define WHEN(...) .when = { { __VA_ARGS__ } }
#define BOTH(one, other) .when = { { one }, { other } }
#define NOT(...) __VA_ARGS__, .negated = true
#define UNLESS(...) WHEN(NOT(__VA_ARGS__))
#define OPA WHEN(IF_OPA)
#define IB WHEN(IF_IB)
#define ON(opcode) WHEN(IF_OPCODE(opcode))
#define ON_ANY(low, high) WHEN(IF_OPCODES(low, high))
#define IN(attr) WHEN(IF_ATTR(attr))
#define IP_VERSION(version) WHEN(IF_OWN(0, 23, 20, version))
#define TRAP(number, base) .when = { { IF_OWN(4, 31, 16, number) }, { base } }

#define FIELD(id, text, of, as, ...) \
	{ .name = text, .part = PART_##of, .format = FORMAT_##as, __VA_ARGS__ },
#define ALSO(of, ...) { .part = PART_##of, __VA_ARGS__ },

const struct field fields[NR_FIELDS + 1] = {
#include "decode/fields.def"
	{ .name = "" }
};

/* clang-format on */
