// SPDX-License-Identifier: GPL-2.0
/*
 *	qualifiers = [ protocol ] [ "src" | "dst" | "src" ( "or" | "and" ) "dst" ]
 *		     [ "host" | "net" | "port" | "portrange" | "lid" | "proto" |
 *		       "greater" | "less" ]
 *
 * Each value is checked here, and then put into an expression of plain fields.
 */
#include <arpa/inet.h>
#include <ctype.h>
#include <netdb.h>
#include <strings.h>

#include "base/spelling.h"
#include "filter/host.h"
#include "filter/qualifier.h"
#include "filter/relation.h"

#define VALUE_MAX 64

/**
 * struct value - one, as an expression spells it
 * @text: the value, with its relation if it has one
 * @fields: what to compare at the source and at the destination; up to a NULL
 * @learnt: a test of what is known of either end, or NULL
 */
struct value {
	char text[2 * VALUE_MAX];
	const char *const (*fields)[2];
	const struct node *(*learnt)(struct compiler *c, const char *text,
				     bool dest);
};

struct qualifier_kind {
	const char *name;
	void (*read)(struct lexer *lexer, struct value *value);
	bool has_ends;
};

static const char *const ipv4_fields[][2] = { { "ip.src", "ip.dst" },
					      { "arp.src.proto_ipv4",
						"arp.dst.proto_ipv4" },
					      {} };

static const char *const ipv6_fields[][2] = { { "ipv6.src", "ipv6.dst" }, {} };
static const char *const no_fields[][2] = { {} };
static const char *const lid_fields[][2] = { { "slid", "dlid" }, {} };
static const char *const len_fields[][2] = { { "len" }, {} };
static const char *const proto_fields[][2] = { { "ip.proto" },
					       { "ipv6.nxt" },
					       {} };

/* Both protocols, of which the second is UDP alone; and TCP alone. */
static const char *const port_fields[][2] = { { "tcp.srcport", "tcp.dstport" },
					      { "udp.srcport", "udp.dstport" },
					      {} };
static const char *const tcp_fields[][2] = { { "tcp.srcport", "tcp.dstport" },
					     {} };

static bool is_word(const struct lexer *lexer, const char *word)
{
	return lexer->token == TOKEN_WORD && !strcasecmp(lexer->word, word);
}

/* Fail here, and not inside the expression that the value is put into. */
static void check_as(const struct lexer *lexer, const char *field)
{
	struct operand operand = lookup_field(field);
	struct literal literal = lookup_literal(lexer, &operand);

	if (literal.range.low > all_ones(operand.width))
		lexer_fail(lexer, "too large: %s has %u bits", field,
			   operand.width);
}

static void read_plain(struct lexer *lexer, struct value *value,
		       const char *const (*names)[2], const char *relation)
{
	check_as(lexer, **names);
	snprintf(value->text, sizeof(value->text), "%s%.*s", relation,
		 VALUE_MAX, lexer->word);
	value->fields = names;
	lexer_next(lexer);
}

static void read_address(struct lexer *lexer, struct value *value)
{
	read_plain(lexer, value,
		   strchr(lexer->word, ':') ? ipv6_fields : ipv4_fields, "");
}

static void read_host(struct lexer *lexer, struct value *value)
{
	if (!host_is_named(lexer)) {
		read_address(lexer, value);
		value->learnt = host_test_address;
		return;
	}
	host_check_name(lexer);
	snprintf(value->text, sizeof(value->text), "%s", lexer->word);
	value->fields = no_fields;
	value->learnt = host_test_name;
	lexer_next(lexer);
}

static u32 read_netmask(struct lexer *lexer)
{
	struct in_addr mask;
	u32 host;

	lexer_next(lexer);
	if (lexer->token != TOKEN_WORD ||
	    !inet_pton(AF_INET, lexer->word, &mask))
		lexer_fail(lexer, "expected a mask such as 255.255.0.0");
	host = ~ntohl(mask.s_addr);
	if (host & (host + 1))
		lexer_fail(lexer, "the ones of a mask must come first");
	lexer_next(lexer);
	return 32 - __builtin_popcount(host);
}

/* With no prefix or mask, "10.1" is 10.1.0.0/16. */
static void read_net(struct lexer *lexer, struct value *value)
{
	int len = strcspn(lexer->word, "/"), dots = 0;
	const char *typed = lexer->word;

	if (strchr(typed, ':')) {
		read_address(lexer, value);
		return;
	}
	for (int i = 0; i < len; i++)
		dots += typed[i] == '.';
	dots = min(dots, 3);
	lexer->word = value->text;
	snprintf(value->text, sizeof(value->text), "%.*s%.*s%.8s",
		 min(len, VALUE_MAX), typed, 2 * (3 - dots), ".0.0.0",
		 typed + len);
	check_as(lexer, "ip.src");
	lexer_next(lexer);
	value->fields = ipv4_fields;
	if (!typed[len])
		sprintf(strchr(value->text, '\0'), "/%u",
			is_word(lexer, "mask") ? read_netmask(lexer) :
						 8U * (dots + 1));
}

static u16 port_number(const struct lexer *lexer, const char *text)
{
	const struct servent *service;
	u64 number;

	if (spelling_number(text, &number) && number <= UINT16_MAX)
		return number;
	service = getservbyname(text, NULL);
	if (!service)
		lexer_fail(
			lexer,
			"expected a port up to 65535, or a name from /etc/services");
	return ntohs(service->s_port);
}

static void read_port(struct lexer *lexer, struct value *value)
{
	sprintf(value->text, "%u", port_number(lexer, lexer->word));
	value->fields = port_fields;
	if (!isdigit((u8)*lexer->word) && !getservbyname(lexer->word, "udp"))
		value->fields = tcp_fields;
	else if (!isdigit((u8)*lexer->word) &&
		 !getservbyname(lexer->word, "tcp"))
		value->fields = port_fields + 1;
	lexer_next(lexer);
}

static void read_portrange(struct lexer *lexer, struct value *value)
{
	const char *dash = strchrnul(lexer->word, '-');
	size_t len = min(dash - lexer->word, VALUE_MAX);
	u16 one = port_number(lexer, strndupa(lexer->word, len));
	u16 other = *dash ? port_number(lexer, dash + 1) : one;

	sprintf(value->text, "%u..%u", min(one, other), max(one, other));
	value->fields = port_fields;
	lexer_next(lexer);
}

static void read_lid(struct lexer *lexer, struct value *value)
{
	read_plain(lexer, value, lid_fields, "");
}

static void read_proto(struct lexer *lexer, struct value *value)
{
	read_plain(lexer, value, proto_fields, "");
}

static void read_greater(struct lexer *lexer, struct value *value)
{
	read_plain(lexer, value, len_fields, ">= ");
}

static void read_less(struct lexer *lexer, struct value *value)
{
	read_plain(lexer, value, len_fields, "<= ");
}

/* The first is meant where a direction is all there is. */
static const struct qualifier_kind kinds[] = {
	{ "host", read_host, true }, { "net", read_net, true },
	{ "port", read_port, true }, { "portrange", read_portrange, true },
	{ "proto", read_proto },     { "greater", read_greater },
	{ "less", read_less },	     { "lid", read_lid, true },
};

static const char *take_protocol(struct lexer *lexer)
{
	static const char *const words[] = { "ip", "ip6", "arp", "tcp", "udp" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (is_word(lexer, words[i])) {
			lexer_next(lexer);
			return words[i];
		}
	}
	return NULL;
}

static bool take_direction(struct lexer *lexer, enum direction *direction)
{
	bool source = is_word(lexer, "src");
	struct lexer ahead;

	if (!source && !is_word(lexer, "dst"))
		return false;
	lexer_next(lexer);
	*direction = source ? DIR_SRC : DIR_DST;
	if (lexer->token != TOKEN_OR && lexer->token != TOKEN_AND)
		return true;
	ahead = *lexer;
	lexer_next(&ahead);
	if (is_word(&ahead, source ? "dst" : "src")) {
		*direction = lexer->token == TOKEN_OR ? DIR_EITHER : DIR_BOTH;
		*lexer = ahead;
		lexer_next(lexer);
	}
	return true;
}

bool qualifiers_parse(struct lexer *lexer, struct qualifiers *q)
{
	struct lexer ahead = *lexer;
	struct qualifiers found = { take_protocol(&ahead) };
	bool directed = take_direction(&ahead, &found.direction);

	/* By itself, "lid" is a field, and takes any relation. */
	for (size_t i = 0; i < ARRAY_SIZE(kinds) && !found.kind; i++)
		if (is_word(&ahead, kinds[i].name) &&
		    (directed ? kinds[i].has_ends : kinds[i].read != read_lid))
			found.kind = &kinds[i];
	if (!found.kind && !directed)
		return false;
	if (found.kind)
		lexer_next(&ahead);
	found.kind = found.kind ?: kinds;
	*lexer = ahead;
	*q = found;
	return true;
}

static const struct node *test_end(struct compiler *c,
				   const struct value *value, int end)
{
	const struct node *tree = &node_false;
	char text[sizeof(value->text) + VALUE_MAX];

	for (size_t i = 0; value->fields[i][0]; i++) {
		if (!value->fields[i][end])
			continue;
		snprintf(text, sizeof(text), "%s %s", value->fields[i][end],
			 value->text);
		tree = node_or(c, tree, parse_expression(c, text));
	}
	if (!value->learnt)
		return tree;
	return node_or(c, tree, value->learnt(c, value->text, end));
}

static const struct node *test_ends(struct compiler *c,
				    const struct value *value,
				    enum direction direction)
{
	if (direction == DIR_SRC || direction == DIR_DST)
		return test_end(c, value, direction == DIR_DST);
	return (direction == DIR_BOTH ? node_and : node_or)(
		c, test_end(c, value, 0), test_end(c, value, 1));
}

const struct node *qualifiers_test(struct lexer *lexer,
				   const struct qualifiers *q)
{
	const struct node *tree;
	struct value value = {};

	if (!q->kind)
		return parse_relation(lexer, &q->operand);
	if (lexer->token != TOKEN_WORD && lexer->token != TOKEN_STRING)
		lexer_fail(lexer, "expected a value for %s", q->kind->name);
	q->kind->read(lexer, &value);
	/* With a protocol, the headers say it all, and the module can decide. */
	if (q->protocol && value.fields != no_fields)
		value.learnt = NULL;
	tree = test_ends(lexer->c, &value, q->direction);
	if (!q->protocol)
		return tree;
	return node_and(lexer->c, parse_expression(lexer->c, q->protocol),
			tree);
}

/* What has a relation after it is a misspelt field, and not a value. */
bool qualifiers_repeat(const struct lexer *lexer, const struct qualifiers *q)
{
	struct lexer ahead = *lexer;

	if (!q->kind && !q->operand.count)
		return false;
	if (!q->kind && q->operand.field->format != FORMAT_TEXT &&
	    !q->operand.field->names && !isdigit((u8)*lexer->word) &&
	    !strchr(lexer->word, ':'))
		return false;
	lexer_next(&ahead);
	return ahead.token < TOKEN_MASK &&
	       (ahead.token != TOKEN_WORD || is_word(&ahead, "mask"));
}
