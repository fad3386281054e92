// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <strings.h>
#include <unistd.h>

#include "base/log.h"
#include "base/spelling.h"
#include "filter/host.h"
#include "track/knowledge.h"
#include "track/name_sources.h"

#define HOW_TO_NAME \
	"save the output of opaextractlids, and give it to --names or put it in " DEFAULT_NAMES

static const struct host *end_of(const struct packet_info *pi, bool dest)
{
	return host_at(&pi->knowledge->names,
		       dest ? pi->lids.dest : pi->lids.source);
}

static bool has_name(const struct host *host, const void *name)
{
	return host && !strcasecmp(host->name, name);
}

static bool source_has_name(struct packet_info *pi, const void *name)
{
	return has_name(end_of(pi, false), name);
}

static bool dest_has_name(struct packet_info *pi, const void *name)
{
	return has_name(end_of(pi, true), name);
}

static bool source_has_address(struct packet_info *pi, const void *address)
{
	return host_has_address(end_of(pi, false), address);
}

static bool dest_has_address(struct packet_info *pi, const void *address)
{
	return host_has_address(end_of(pi, true), address);
}

bool host_is_named(const struct lexer *lexer)
{
	const char *word = lexer->word;
	u64 number;

	if (spelling_number(word, &number))
		lexer_fail(
			lexer,
			"expected a name or an address; for a LID, write \"lid %llu\"",
			number);
	return !strchr(word, ':') && word[strspn(word, "0123456789./")];
}

/* As it would be spelt had it been learnt. */
static struct host host_called(const char *name)
{
	struct host host = {};

	host_set_name(&host, name, SIZE_MAX);
	return host;
}

static bool is_this_node(const char *name)
{
	char own[HOST_NAME_MAX + 1] = "";

	gethostname(own, HOST_NAME_MAX);
	return !strcasecmp(host_called(own).name, name);
}

void host_check_name(const struct lexer *lexer)
{
	const struct host host = host_called(lexer->word);
	const struct names *names = lexer->c->names;

	if (!*host.name)
		lexer_fail(
			lexer,
			"any node may have that name; write \"lid\" and a number");
	if (names && !names_have(names, host.name) && !is_this_node(host.name))
		lexer_fail(lexer, "unknown host \"%s\"; " HOW_TO_NAME,
			   host.name);
}

/* The module can tell a listed host by its LIDs. */
static const struct node *listed_lids(struct compiler *c, const char *name,
				      bool dest)
{
	const struct node *tree = &node_false;
	char text[32];

	if (!c->names || is_this_node(name))
		return &node_true;
	for (const struct host *h = NULL; (h = host_next(c->names, h));) {
		if (!has_name(h, name))
			continue;
		snprintf(text, sizeof(text), "%s %u", dest ? "dlid" : "slid",
			 h->lid);
		tree = node_or(c, tree, parse_expression(c, text));
	}
	return tree;
}

const struct node *host_test_name(struct compiler *c, const char *name,
				  bool dest)
{
	const struct host host = host_called(name);

	return compare_by(c, dest ? dest_has_name : source_has_name, host.name,
			  sizeof(host.name), listed_lids(c, host.name, dest));
}

/* IPoIB's packets have their addresses in them, and may be a router's. */
const struct node *host_test_address(struct compiler *c, const char *address,
				     bool dest)
{
	const struct node *others = parse_expression(c, "not ipoib");
	struct in6_addr value;
	char teachers[128];

	if (!address_parse(address, &value))
		return &node_false;
	snprintf(teachers, sizeof(teachers), "cm.req.ip_cm%s%s",
		 strchr(address, ':') ? "" : " or arp.src.proto_ipv4 ",
		 strchr(address, ':') ? "" : address);
	c->teachers = node_or(c, c->teachers, parse_expression(c, teachers));
	return node_and(c, others,
			compare_by(c,
				   dest ? dest_has_address : source_has_address,
				   &value, sizeof(value), &node_true));
}

bool filter_names_known(const struct filter *filter, const struct knowledge *k)
{
	const char *lack = NULL;

	for (u32 i = 0; filter && i < filter->nr_learnt; i++) {
		const struct learnt_test *test = &filter->learnt[i];

		if (!lack && test->field && test->field->lacking)
			lack = test->field->lacking(k, test->text);
		if ((test->passes != source_has_name &&
		     test->passes != dest_has_name) ||
		    names_have(&k->names, test->text))
			continue;
		log_msg("filter: the input names no host \"%s\"; " HOW_TO_NAME,
			test->text);
		return false;
	}
	if (lack)
		log_msg("filter: %s", lack);
	return true;
}
