// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "format/meta.h"

#define META_PREFIX "opasnc "
#define META_VALUE_MAX 12000 /* the other keys fit in what this leaves */

enum key_type { NUMBER, HEX, FLAG, TIME, CHARS, STRING, ADDRESS };

struct key {
	const char *name;
	size_t offset;
	size_t size;
	enum item_kind kind;
	enum key_type type;
};

#define SIZE(base, ...) sizeof(((base *)0)->__VA_ARGS__)
#define KEY(base, kind, name, type, ...)                                    \
	{                                                                   \
		name, offsetof(base, __VA_ARGS__), SIZE(base, __VA_ARGS__), \
			kind, type                                          \
	}
#define PORT(name, type, member) KEY(struct port, ITEM_PORT, name, type, member)
#define EVENT(kind, name, type, member) \
	KEY(struct item, kind, name, type, member)
#define COUNT(name, type, member) EVENT(ITEM_COUNTS, name, type, counts.member)
#define HOST(name, type, member) KEY(struct host, ITEM_HOST, name, type, member)
#define CONNECTION(name, type, member) \
	KEY(struct handshake, ITEM_CONNECTION, name, type, member)
#define OWNER(name, type, member) \
	KEY(struct ownership, ITEM_OWNER, name, type, member)

/* Old files hold these names: add to them, but change none. */
static const char *const kinds[] = {
	[ITEM_PORT] = "port",
	[ITEM_COUNTS] = "counts",
	[ITEM_STATE] = "state",
	[ITEM_COUNTER] = "counter",
	[ITEM_NOTE] = "note",
	[ITEM_HOST] = "host",
	[ITEM_CONNECTION] = "connection",
	[ITEM_OWNER] = "owner",
};

static const struct key keys[] = {
	PORT("host", CHARS, host),
	PORT("adapter", CHARS, name),
	PORT("host_id", HEX, host_id),
	PORT("source", NUMBER, source),
	PORT("interface", NUMBER, interface),
	PORT("guid", HEX, guid),
	PORT("lid", NUMBER, lid),
	PORT("speed", NUMBER, speed),
	PORT("kernel", CHARS, kernel),
	PORT("driver", CHARS, driver),
	PORT("firmware", CHARS, firmware),
	PORT("version", CHARS, program),
	PORT("snaplen", NUMBER, snaplen),
	PORT("headers", FLAG, headers),
	PORT("host_is_file", FLAG, host_is_file),
	PORT("masked", FLAG, masked),
	PORT("user", FLAG, user),
	PORT("stripped", FLAG, stripped),
	PORT("filter", STRING, filter),
	COUNT("seen_out", NUMBER, tap.seen[SNC_OUTBOUND]),
	COUNT("seen_in", NUMBER, tap.seen[SNC_INBOUND]),
	COUNT("captured", NUMBER, tap.captured),
	COUNT("filtered", NUMBER, tap.filtered),
	COUNT("discarded", NUMBER, discarded),
	COUNT("lost_ring_full", NUMBER, tap.lost[OPASNC_LOST_RING_FULL]),
	COUNT("lost_no_header", NUMBER, tap.lost[OPASNC_LOST_NO_HEADER]),
	COUNT("lost_unreadable", NUMBER, tap.lost[OPASNC_LOST_UNREADABLE]),
	COUNT("lost_overrun", NUMBER, tap.lost[OPASNC_LOST_OVERRUN]),
	COUNT("first_loss", TIME, tap.first_loss),
	COUNT("last_loss", TIME, tap.last_loss),
	COUNT("inexact", NUMBER, tap.inexact),
	COUNT("cut", NUMBER, tap.cut),
	COUNT("backlog", NUMBER, tap.backlog),
	COUNT("dropped", NUMBER, dropped),
	COUNT("unseen_known", FLAG, has_unseen),
	COUNT("unseen_out", NUMBER, unseen[SNC_OUTBOUND]),
	COUNT("unseen_in", NUMBER, unseen[SNC_INBOUND]),
	COUNT("lost_unknown", FLAG, unknown),
	COUNT("gap_from", TIME, gap.from),
	COUNT("gap_to", TIME, gap.to),
	COUNT("final", FLAG, final),
	EVENT(ITEM_STATE, "logical", NUMBER, state.logical),
	EVENT(ITEM_STATE, "physical", NUMBER, state.physical),
	EVENT(ITEM_STATE, "lid", NUMBER, state.lid),
	EVENT(ITEM_COUNTER, "name", STRING, counter.name),
	EVENT(ITEM_COUNTER, "value", NUMBER, counter.value),
	EVENT(ITEM_COUNTER, "rise", NUMBER, counter.rise),
	EVENT(ITEM_NOTE, "text", STRING, note),
	HOST("lid", NUMBER, lid),
	HOST("name", CHARS, name),
	HOST("guid", HEX, guid),
	HOST("address", ADDRESS, addresses[0]),
	HOST("address2", ADDRESS, addresses[1]),
	HOST("address3", ADDRESS, addresses[2]),
	HOST("address4", ADDRESS, addresses[3]),
	HOST("listed", FLAG, listed),
	HOST("shared", FLAG, shared),
	HOST("renewed", FLAG, renewed),
	CONNECTION("service", HEX, service),
	CONNECTION("client_lid", NUMBER, ends[CLIENT].lid),
	CONNECTION("client_qp", HEX, ends[CLIENT].qp),
	CONNECTION("client_address", ADDRESS, ends[CLIENT].address),
	CONNECTION("client_port", NUMBER, ends[CLIENT].port),
	CONNECTION("server_lid", NUMBER, ends[SERVER].lid),
	CONNECTION("server_qp", HEX, ends[SERVER].qp),
	CONNECTION("server_address", ADDRESS, ends[SERVER].address),
	CONNECTION("server_port", NUMBER, ends[SERVER].port),
	OWNER("lid", NUMBER, local.lid),
	OWNER("qp", HEX, local.qp),
	OWNER("address", ADDRESS, local.address),
	OWNER("port", NUMBER, local.port),
	OWNER("peer_lid", NUMBER, peer.lid),
	OWNER("peer_qp", HEX, peer.qp),
	OWNER("peer_address", ADDRESS, peer.address),
	OWNER("peer_port", NUMBER, peer.port),
	OWNER("accepted", FLAG, accepted),
	OWNER("ended", FLAG, ended),
	OWNER("module", CHARS, owner.module),
	OWNER("command", CHARS, owner.command),
	OWNER("pid", NUMBER, owner.pid),
	OWNER("user", CHARS, owner.user),
	OWNER("uid_known", FLAG, owner.has_uid),
	OWNER("uid", NUMBER, owner.uid),
	OWNER("job", NUMBER, owner.job),
	OWNER("rank_known", FLAG, owner.has_rank),
	OWNER("rank", NUMBER, owner.rank),
};

static u64 load(const void *field, size_t size)
{
	if (size == sizeof(u8))
		return *(const u8 *)field;
	if (size == sizeof(u16))
		return *(const u16 *)field;
	return size == sizeof(u32) ? *(const u32 *)field : *(const u64 *)field;
}

static void store(void *field, size_t size, u64 value)
{
	if (size == sizeof(u8))
		*(u8 *)field = value;
	else if (size == sizeof(u16))
		*(u16 *)field = value;
	else if (size == sizeof(u32))
		*(u32 *)field = value;
	else
		*(u64 *)field = value;
}

static char *format_name(char *to, const struct key *key)
{
	*to++ = '\n';
	to = stpcpy(to, key->name);
	*to++ = '=';
	return to;
}

/* A file may have a million of these, so sprintf() would slow its copy. */
static char *format_number(char *to, u64 value, bool hex)
{
	struct text t = { to, 0, META_TEXT_MAX };

	if (hex)
		text_hex(&t, value);
	else
		text_dec(&t, value);
	return to + t.len;
}

static char *format_text(char *to, const struct key *key, const char *text)
{
	const char *end = to + META_VALUE_MAX;

	if (!text || !*text)
		return to;
	to = format_name(to, key);
	for (; *text && to < end; text++) {
		if (*text == '\n' || *text == '\\')
			*to++ = '\\';
		*to++ = *text == '\n' ? 'n' : *text;
	}
	return to;
}

static char *format_address(char *to, const struct key *key,
			    const struct in6_addr *address)
{
	struct text t = { to, 0, META_TEXT_MAX };

	if (IN6_IS_ADDR_UNSPECIFIED(address))
		return to;
	t.data = format_name(to, key);
	if (IN6_IS_ADDR_V4MAPPED(address))
		text_ipv4(&t, ntohl(address->s6_addr32[3]));
	else
		text_gid(&t, address->s6_addr);
	return t.data + t.len;
}

static char *format_key(char *to, const struct key *key, const void *field)
{
	u64 value;

	if (key->type == CHARS)
		return format_text(to, key, field);
	if (key->type == STRING)
		return format_text(to, key, *(const char *const *)field);
	if (key->type == ADDRESS)
		return format_address(to, key, field);

	value = load(field, key->size);
	if (!value)
		return to;
	if (key->type == TIME)
		value = erf_time_to_ns(value);
	return format_number(format_name(to, key), value, key->type == HEX);
}

size_t meta_format(const struct item *item, char text[META_TEXT_MAX])
{
	const u8 *base = item->kind == ITEM_PORT ? (const u8 *)item->port :
			 item_is_fact(item)	 ? (const u8 *)item->fact :
						   (const u8 *)item;
	char *to = stpcpy(stpcpy(text, META_PREFIX), kinds[item->kind]);

	/* The sum is for people, and for readers that lack a later reason. */
	if (item->kind == ITEM_COUNTS &&
	    (counts_lost(&item->counts) || !item->counts.unknown))
		to += sprintf(to, "\nlost=%llu", counts_lost(&item->counts));
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (keys[i].kind == item->kind)
			to = format_key(to, &keys[i], base + keys[i].offset);
	*to = '\0';
	return to - text;
}

static char *unescape(char *text)
{
	char *to = text;

	for (const char *from = text; *from; from++) {
		if (*from == '\\' && from[1])
			*to++ = *++from == 'n' ? '\n' : *from;
		else
			*to++ = *from;
	}
	*to = '\0';
	return text;
}

static void parse_key(const struct key *key, char *text, void *field)
{
	u64 value = key->type < CHARS ? strtoull(text, NULL, 0) : 0;

	if (key->type == CHARS)
		snprintf(field, key->size, "%s", unescape(text));
	else if (key->type == STRING)
		*(const char **)field = unescape(text);
	else if (key->type == ADDRESS)
		address_parse(text, field);
	else if (key->type == TIME)
		store(field, key->size, erf_time_from_ns(value));
	else
		store(field, key->size, key->type == FLAG ? !!value : value);
}

bool meta_is_ours(const void *comment, size_t len)
{
	return len >= strlen(META_PREFIX) &&
	       !memcmp(comment, META_PREFIX, strlen(META_PREFIX));
}

static bool parse_kind(const char *line, struct item *item)
{
	if (!meta_is_ours(line, strlen(line)))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (kinds[i] && !strcmp(line + strlen(META_PREFIX), kinds[i])) {
			memset(item, 0, sizeof(*item));
			item->kind = i;
			if (i == ITEM_COUNTER)
				item->counter.name = "";
			if (i == ITEM_NOTE)
				item->note = "";
			return true;
		}
	}
	return false;
}

/* strsep(), which takes thrice as long. */
static char *cut(char **rest, char separator)
{
	char *word = *rest;

	*rest = word ? strchr(word, separator) : NULL;
	if (*rest)
		*(*rest)++ = '\0';
	return word;
}

/* Keys are written in order, so the search begins after the @last. */
static const struct key *find_key(enum item_kind kind, const char *name,
				  const struct key *last)
{
	size_t at = last ? last + 1 - keys : 0;

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++, at++) {
		at = at < ARRAY_SIZE(keys) ? at : 0;
		if (keys[at].kind == kind && *keys[at].name == *name &&
		    !strcmp(keys[at].name, name))
			return &keys[at];
	}
	return NULL;
}

/* Where the keys of @item's kind go, which is all zeros. */
static u8 *begin_item(struct item *item, struct port *port, union fact *fact)
{
	if (item->kind == ITEM_PORT)
		return memset(port, 0, sizeof(*port));
	if (!item_is_fact(item))
		return (u8 *)item;
	item->fact = fact;
	return memset(fact, 0, sizeof(*fact));
}

bool meta_parse(char *text, struct item *item, struct port *port,
		union fact *fact)
{
	const struct key *key = NULL;
	u64 lost = 0;
	char *value;
	u8 *base;

	if (!parse_kind(strsep(&text, "\n"), item))
		return false;
	base = begin_item(item, port, fact);

	while ((value = cut(&text, '\n'))) {
		const char *name = cut(&value, '=');

		if (!value)
			continue;
		if (item->kind == ITEM_COUNTS && !strcmp(name, "lost"))
			lost = strtoull(value, NULL, 0);
		key = find_key(item->kind, name, key);
		if (key)
			parse_key(key, value, base + key->offset);
	}
	if (item->kind == ITEM_COUNTS && lost > counts_lost(&item->counts))
		item->counts.tap.lost[OPASNC_NR_LOSSES] =
			lost - counts_lost(&item->counts);
	return true;
}
