// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "base/json.h"
#include "base/spelling.h"
#include "decode/lid.h"
#include "track/names.h"

#define FORMER_TITLES 8

/* An address that two LIDs both send from stays with each for this long. */
#define ADDRESS_STAY ERF_SECOND

/* @lids have it now, and @latest was the last to get it. */
struct name_use {
	struct table_entry entry;
	u32 lids;
	struct named *latest;
	bool shared;
};

struct lid_link {
	struct table_entry entry;
	u32 lid;
	bool ambiguous; /* a list has that GUID twice */
	u64 since;
};

/**
 * struct title - what a LID was called for a time
 * @since: from when
 * @use: of the name, or NULL if @text is an address or empty
 * @turn: how often the LID had changed hands
 * @len: of @text
 * @text: the name, or else the one address
 */
struct title {
	u64 since;
	struct name_use *use;
	u32 turn;
	u8 len;
	char text[HOST_NAME_LEN];
};

/**
 * struct named - a LID
 * @entry: by the LID
 * @title: what it is called now
 * @host: all that is known of its holder
 * @source: whose word the name is
 * @is_news: it is in names.news
 * @nr_former: how many titles it has had before
 * @former: the latest of them, in a ring
 */
struct named {
	struct table_entry entry;
	struct title title;
	struct host host;
	enum name_source source;
	bool is_news;
	u32 nr_former;
	struct title *former;
};

void names_init(struct names *names)
{
	names->lids = (struct table){ sizeof(struct named), MAX_NAMED_LIDS };
	names->by_short_lid = xzalloc(BIT(16) * sizeof(struct named *));
	names->by_name =
		(struct table){ sizeof(struct name_use), 2 * MAX_NAMED_LIDS };
	names->by_address = (struct table){ sizeof(struct lid_link),
					    4 * MAX_NAMED_LIDS,
					    table_evict_any };
	names->by_guid = (struct table){ sizeof(struct lid_link),
					 MAX_NAMED_LIDS, table_evict_any };
}

void names_free(struct names *names)
{
	for (u32 i = 0; i < names->lids.count; i++)
		free(((struct named *)table_at(&names->lids, i))->former);
	table_free(&names->lids);
	free(names->by_short_lid);
	table_free(&names->by_name);
	table_free(&names->by_address);
	table_free(&names->by_guid);
	table_free(&names->routes);
	table_free(&names->tails);
	free(names->ports.slots);
	text_free(&names->news);
}

static inline struct named *find(const struct names *names, u32 lid)
{
	if (likely(lid <= UINT16_MAX))
		return names->by_short_lid[lid];
	return table_find(&names->lids, (struct table_key){ lid });
}

static struct table_key name_key(const char *name)
{
	struct table_key key = {};

	for (; *name; name++) {
		key.a = stir(key.a, tolower(*name));
		key.b = stir(key.b, key.a);
	}
	return key;
}

static struct table_key address_key(const struct in6_addr *address)
{
	struct table_key key;

	memcpy(&key, address, sizeof(key));
	return key;
}

/* rdma-ndd makes a description of the host's name and the adapter's. */
static size_t without_adapter(const char *text, size_t len)
{
	const char *blank = memrchr(text, ' ', len);
	size_t last = blank ? blank + 1 - text : 0;

	if (len - last > 5 && !memcmp(text + last, "hfi1_", 5))
		len = last;
	while (len && isspace((u8)text[len - 1]))
		len--;
	return len;
}

static bool names_nobody(const char *name)
{
	static const char *const stock[] = {
		"localhost",
		"_none_",
		"Intel_Omni-Path_HFI_Adapter",
		"Cornelis_Omni-Path_HFI_Adapter",
	};

	for (size_t i = 0; i < ARRAY_SIZE(stock); i++)
		if (!strcasecmp(name, stock[i]))
			return true;
	return false;
}

void host_set_name(struct host *host, const void *text, size_t len)
{
	const char *from = text;
	char *name = host->name;

	len = strnlen(from, len);
	for (; len && isspace((u8)*from); len--)
		from++;
	while (len && isspace((u8)from[len - 1]))
		len--;
	len = min(without_adapter(from, len), sizeof(host->name) - 1);
	memset(name, 0, sizeof(host->name));
	for (size_t i = 0; i < len; i++) {
		bool plain = isalnum((u8)from[i]) || strchr(".-+", from[i]);

		name[i] = plain && isascii(from[i]) ? from[i] : '_';
	}
	/* Some sources give the domain and some do not. */
	if (!memchr(from, ' ', len) && !isdigit(*name))
		*strchrnul(name, '.') = '\0';
	if (names_nobody(name))
		*name = '\0';
}

/* Such a name could be taken for another host's LID or address. */
static bool looks_like_number(const char *name)
{
	u64 number;

	return spelling_number(name, &number) ||
	       !name[strspn(name, "0123456789.")];
}

/* Of several, none stands for the host: an earlier holder may have left one. */
static const struct in6_addr *only_address(const struct host *host)
{
	const struct in6_addr *found[2] = {};
	u32 count[2] = {};

	for (size_t i = 0; i < HOST_ADDRESSES; i++) {
		const struct in6_addr *address = &host->addresses[i];
		bool ipv6 = !IN6_IS_ADDR_V4MAPPED(address);

		if (IN6_IS_ADDR_UNSPECIFIED(address) ||
		    IN6_IS_ADDR_LINKLOCAL(address))
			continue;
		found[ipv6] = address;
		count[ipv6]++;
	}
	return count[!count[0]] == 1 ? found[!count[0]] : NULL;
}

static struct title make_title(struct names *names, const struct host *host)
{
	const struct in6_addr *address = only_address(host);
	struct title title = {};

	if (*host->name)
		title.use = table_get(&names->by_name, name_key(host->name));
	if (title.use) {
		title.use->shared |= host->shared ||
				     looks_like_number(host->name);
		memcpy(title.text, host->name, sizeof(title.text));
	} else if (address) {
		address_format(address, title.text);
	}
	title.len = strlen(title.text);
	return title;
}

static void keep_former(struct named *n)
{
	if (!n->title.len && !n->nr_former)
		return;
	if (n->nr_former < FORMER_TITLES)
		n->former = xreallocarray(n->former, n->nr_former + 1,
					  sizeof(*n->former));
	n->former[n->nr_former++ % FORMER_TITLES] = n->title;
}

static void add_news(struct names *names, struct named *n)
{
	if (!names->keep_news || n->is_news)
		return;
	n->is_news = true;
	text_bytes(&names->news, &n->host.lid, sizeof(n->host.lid));
}

static void use_name(struct names *names, struct name_use *use, struct named *n)
{
	if (use->lids++ && !use->shared) {
		use->shared = true;
		add_news(names, use->latest);
	}
	use->latest = n;
}

/* Its host has changed; or, with @new_hands, is another. */
static void changed(struct names *names, struct named *n, bool new_hands,
		    u64 time)
{
	struct title title = make_title(names, &n->host);

	names->checked = NULL;
	add_news(names, n);
	if (!new_hands && !strcmp(title.text, n->title.text))
		return;
	/* Between two holders, it was nobody's. */
	new_hands |= n->host.renewed && !n->title.len;
	names->renewed |= new_hands;
	title.since = time;
	title.turn = n->title.turn + new_hands;
	if (n->title.use)
		n->title.use->lids--;
	if (title.use)
		use_name(names, title.use, n);
	keep_former(n);
	n->title = title;
}

static struct named *get(struct names *names, u32 lid)
{
	struct named *n = find(names, lid);

	if (n || !lid_is_unicast(lid))
		return n;
	n = table_get(&names->lids, (struct table_key){ lid });
	if (n)
		n->host.lid = lid;
	if (lid <= UINT16_MAX)
		names->by_short_lid[lid] = n;
	return n;
}

static int address_slot(const struct host *host, const struct in6_addr *address)
{
	for (int i = 0; i < HOST_ADDRESSES; i++)
		if (IN6_ARE_ADDR_EQUAL(&host->addresses[i], address))
			return i;
	return -1;
}

bool host_has_address(const struct host *host, const struct in6_addr *address)
{
	return host && !IN6_IS_ADDR_UNSPECIFIED(address) &&
	       address_slot(host, address) >= 0;
}

static bool is_host_address(const struct in6_addr *address)
{
	u8 first = address->s6_addr[12];

	if (IN6_IS_ADDR_V4MAPPED(address))
		return first && first != 127 && first < 224;
	return !IN6_IS_ADDR_UNSPECIFIED(address) &&
	       !IN6_IS_ADDR_LOOPBACK(address) &&
	       !IN6_IS_ADDR_MULTICAST(address);
}

/* False if the address has only just come to another LID. */
static bool take_address(struct names *names, u32 lid,
			 const struct in6_addr *address, u64 time)
{
	struct lid_link *link =
		table_get(&names->by_address, address_key(address));
	struct named *old = find(names, link->lid);
	int slot = old ? address_slot(&old->host, address) : -1;

	if (slot >= 0) {
		struct in6_addr *all = old->host.addresses;

		if (time < time_after(link->since, ADDRESS_STAY))
			return false;
		memmove(all + slot, all + slot + 1,
			(HOST_ADDRESSES - slot - 1) * sizeof(*all));
		all[HOST_ADDRESSES - 1] = in6addr_any;
		changed(names, old, false, time);
		link->since = time;
	}
	link->lid = lid;
	return true;
}

static bool add_address(struct names *names, struct host *host,
			const struct in6_addr *address, u64 time)
{
	int slot;

	if (!is_host_address(address) || address_slot(host, address) >= 0 ||
	    !take_address(names, host->lid, address, time))
		return false;
	slot = address_slot(host, &in6addr_any);
	if (slot >= 0)
		host->addresses[slot] = *address;
	return slot >= 0;
}

void names_learn_address(struct names *names, u32 lid,
			 const struct in6_addr *address, u64 time)
{
	struct named *n = is_host_address(address) ? get(names, lid) : NULL;

	if (n && add_address(names, &n->host, address, time))
		changed(names, n, false, time);
}

static void clear(struct named *n)
{
	n->host = (struct host){ .lid = n->host.lid, .renewed = true };
	n->source = NAME_PACKET;
}

static bool is_another(const struct host *known, const struct host *told)
{
	if (known->guid && told->guid)
		return known->guid != told->guid;
	if (*known->name && *told->name)
		return strcasecmp(known->name, told->name);
	return told->renewed;
}

/*
 * A file may take back what it has said, of a list or of a port that has gone.
 * For a port that takes a GUID: a job in a container gives its peers another name.
 */
static bool gives_way(const struct named *n, const struct host *told,
		      enum name_source source)
{
	if (source >= n->source)
		return true;
	return told->renewed &&
	       (n->source == NAME_SAVED ||
		(n->source == NAME_PORT && *told->name && told->guid));
}

static bool take_name(struct named *n, const struct host *told,
		      enum name_source source)
{
	struct host *host = &n->host;

	if (!*told->name || source < n->source)
		return false;
	if (source == n->source && !strcmp(host->name, told->name) &&
	    host->shared >= told->shared)
		return false;
	n->source = source;
	memcpy(host->name, told->name, sizeof(host->name));
	host->listed = source >= NAME_SAVED;
	host->of_port = source == NAME_PORT;
	host->shared = told->shared;
	return true;
}

void names_learn(struct names *names, const struct host *told,
		 enum name_source source, u64 time)
{
	struct named *n = get(names, told->lid);
	bool new_hands, news;

	if (!n)
		return;
	new_hands = is_another(&n->host, told) && gives_way(n, told, source);
	if (new_hands)
		clear(n);
	news = take_name(n, told, source);
	if (told->guid && !n->host.guid) {
		n->host.guid = told->guid;
		news = true;
	}
	for (size_t i = 0; i < HOST_ADDRESSES; i++)
		news |= add_address(names, &n->host, &told->addresses[i], time);
	if (news || new_hands)
		changed(names, n, new_hands, time);
}

void names_forget(struct names *names, u32 lid, enum name_source source,
		  u64 time)
{
	struct named *n = find(names, lid);

	if (!n || source < n->source)
		return;
	clear(n);
	changed(names, n, true, time);
}

void names_release(struct names *names, u32 lid)
{
	struct named *n = find(names, lid);

	if (n && n->source == NAME_PORT)
		n->source = NAME_PACKET;
}

/* Even a list's name follows its port, since the list is the older news. */
static void move(struct names *names, struct named *from, u32 lid, u64 time)
{
	enum name_source source = from->source;
	struct host host = from->host;

	names_forget(names, host.lid, NAME_LIST, time);
	names_forget(names, lid, NAME_LIST, time);
	host.lid = lid;
	names_learn(names, &host, source, time);
}

void names_learn_port(struct names *names, const struct host *told,
		      enum name_source source, u64 time)
{
	struct lid_link *link;
	struct named *old;

	if (told->guid && lid_is_unicast(told->lid)) {
		link = table_get(&names->by_guid,
				 (struct table_key){ told->guid });
		old = link->lid != told->lid ? find(names, link->lid) : NULL;
		link->lid = told->lid;
		link->ambiguous |= old && source == NAME_LIST;
		if (old && !link->ambiguous && old->host.guid == told->guid &&
		    (old->host.listed ||
		     !strcasecmp(old->host.name, told->name)))
			move(names, old, told->lid, time);
	}
	names_learn(names, told, source, time);
}

void names_keep_news(struct names *names)
{
	names->keep_news = true;
	for (u32 i = 0; i < names->lids.count; i++)
		add_news(names, table_at(&names->lids, i));
}

bool names_next_news(struct names *names, struct host *host)
{
	struct text *news = &names->news;
	struct named *n;
	u32 lid;

	if (!news->len)
		return false;
	news->len -= sizeof(lid);
	memcpy(&lid, news->data + news->len, sizeof(lid));
	n = find(names, lid);
	n->is_news = false;
	*host = n->host;
	host->shared = n->title.use && n->title.use->shared;
	return true;
}

const struct host *host_at(const struct names *names, u32 lid)
{
	const struct named *n = find(names, lid);

	return n ? &n->host : NULL;
}

const struct host *host_next(const struct names *names,
			     const struct host *after)
{
	u32 index = after ? table_index(&names->lids, after) + 1 : 0;

	if (index == names->lids.count)
		return NULL;
	return &((const struct named *)table_at(&names->lids, index))->host;
}

bool names_have(const struct names *names, const char *name)
{
	return table_find(&names->by_name, name_key(name));
}

static inline const struct title *title_at(const struct names *names, u32 lid,
					   u64 time)
{
	static const struct title none;
	const struct named *n = names ? find(names, lid) : NULL;

	if (!n)
		return &none;
	if (time >= n->title.since)
		return &n->title;
	for (u32 i = n->nr_former; i-- && n->nr_former - i <= FORMER_TITLES;)
		if (time >= n->former[i % FORMER_TITLES].since)
			return &n->former[i % FORMER_TITLES];
	return &none;
}

void text_host(struct text *t, const struct names *names, u32 lid, u64 time)
{
	const struct title *title = title_at(names, lid, time);

	if (!title->len || names->numeric) {
		text_lid(t, lid);
		return;
	}
	text_padded(t, title->text, HOST_NAME_LEN - 1, title->len);
	if (title->use && title->use->shared) {
		text_char(t, '(');
		text_lid(t, lid);
		text_char(t, ')');
	}
}

const char *host_name(const struct names *names, u32 lid, u64 time)
{
	const struct title *title = title_at(names, lid, time);

	return title->len && !names->numeric ? title->text : NULL;
}

static __always_inline void json_host(struct text *t, const char *key,
				      const struct title *title)
{
	if (!title->len)
		return;
	json_begin_string(t, key);
	text_padded(t, title->text, HOST_NAME_LEN - 1, title->len);
	json_end_string(t);
}

void json_hosts(struct text *t, const struct names *names, struct lids lids,
		u64 time)
{
	if (names->numeric)
		return;
	json_host(t, "from", title_at(names, lids.source, time));
	json_host(t, "to", title_at(names, lids.dest, time));
}

u32 hosts_count_turns(const struct names *names, struct lids lids, u64 time)
{
	return title_at(names, lids.source, time)->turn +
	       title_at(names, lids.dest, time)->turn;
}

/* The first word that there is, and in brackets the others. */
static struct label make_label(const char *name, const char *address, u32 lid,
			       bool with_lid)
{
	struct text t = {};
	struct label label;

	if (name || address)
		text_printf(&t, "%s%s", name ?: address,
			    with_lid || address ? " (" : "");
	if (name && address)
		text_printf(&t, "%s%s", address, with_lid ? ", " : "");
	if (with_lid) {
		text_str(&t, "LID ");
		text_lid(&t, lid);
	}
	if (address || (name && with_lid))
		text_char(&t, ')');
	snprintf(label.text, sizeof(label.text), "%s", text_cstr(&t));
	text_free(&t);
	return label;
}

struct label host_label_with(const struct names *names, u32 lid, u64 time,
			     const struct in6_addr *address)
{
	const struct title *title = title_at(names, lid, time);
	const char *known = host_name(names, lid, time);
	const char *name = title->use ? known : NULL;
	const char *shown = name ? NULL : known;
	char text[INET6_ADDRSTRLEN];

	if (address && !IN6_IS_ADDR_UNSPECIFIED(address))
		shown = address_format(address, text);
	return make_label(name, shown, lid, !name || title->use->shared);
}

struct label host_label(const struct names *names, u32 lid, u64 time)
{
	return host_label_with(names, lid, time, NULL);
}
