// SPDX-License-Identifier: GPL-2.0
#include <strings.h>

#include "base/spelling.h"
#include "filter/compiler.h"
#include "filter/rules.h"

#define BLANKS " \t"
#define SHOWN 32UL

/* A value of up to @most is put after @expression, as (value & mask) << shift. */
struct keyword {
	const char *name;
	const char *expression;
	u64 most;
	u64 mask;
	u32 shift;
};

static const struct keyword keywords[] = {
	{ "COND" },
	{ "PTYPE" },
	{ "DLID", "dlid", 0xffffff, ~0ULL },
	{ "SLID", "slid", 0xffffff, ~0ULL },
	{ "SVCLEV", "sl", 0xf, ~0ULL },
	{ "PKEY", "pkey & 0x7fff", 0xffff, 0x7fff },
	{ "QP", "qp", 0xffffff, ~0ULL },
	{ "MCLASS", "mad.mgmtclass", 0xff, ~0ULL },
	{ "ATTRID", "mad.attributeid", 0xffff, ~0ULL },
	{ "TRANSIDH", "mad.transactionid & 0xffffffff00000000", ~0U, ~0ULL,
	  32 },
	{ "TRANSIDL", "mad.transactionid & 0xffffffff", ~0U, ~0ULL },
};

#define COND (&keywords[0])
#define PTYPE (&keywords[1])

/* A line's words are kept only as far as SHOWN bytes, which no right one is. */
struct rule_line {
	bool negated;
	const char *at[3];
	char word[3][SHOWN + 1];
	const struct keyword *keyword;
};

struct translation {
	const char *text;
	struct filter_error *error;
	const char *joint;
	struct text terms; /* one a line */
};

/* Read the line at *@cursor and move on. False at the end of the text. */
static bool next_rule(const char **cursor, struct rule_line *rule)
{
	const char *at = *cursor + strspn(*cursor, BLANKS "\n");

	*rule = (struct rule_line){ .negated = *at == '!' || *at == '~' };
	if (!*at)
		return false;
	at += rule->negated;
	for (size_t i = 0; i < ARRAY_SIZE(rule->word); i++) {
		size_t len;

		at += strspn(at, BLANKS);
		len = strcspn(at, BLANKS "\n");
		rule->at[i] = at;
		memcpy(rule->word[i], at, min(len, SHOWN));
		at += len;
	}
	*cursor = strchrnul(at, '\n');
	for (size_t i = 0; i < ARRAY_SIZE(keywords); i++)
		if (!strcasecmp(rule->word[0], keywords[i].name))
			rule->keyword = &keywords[i];
	return true;
}

static bool compiles(const char *text)
{
	struct filter_error error;
	struct filter *filter = filter_compile(text, &error);
	bool right = filter;

	filter_free(filter);
	return right;
}

static bool is_operator(const char *word)
{
	return !strcasecmp(word, "and") || !strcasecmp(word, "or") ||
	       !strcasecmp(word, "not");
}

/*
 * Only a single line could be either, and it means the same both ways but for
 * the P_Key. There, "PKEY 1" is a rule and "pkey 1" an expression.
 */
bool rules_recognise(const char *text)
{
	bool any = false, capitals = false;
	struct rule_line rule;

	if (strpbrk(text, "()=<>&|{}\""))
		return false;
	for (const char *cursor = text; next_rule(&cursor, &rule);) {
		for (size_t i = 0; i < ARRAY_SIZE(rule.word); i++)
			if (rule.keyword != COND && is_operator(rule.word[i]))
				return false;
		any |= !!rule.keyword;
		capitals |= !strcmp(rule.word[0], "PKEY");
	}
	return any && (capitals || !compiles(text));
}

static __printf(3, 4) bool refuse(struct translation *t, const char *at,
				  const char *format, ...)
{
	va_list args;

	va_start(args, format);
	error_fill(t->error, at - t->text, format, args);
	va_end(args);
	return false;
}

static bool refuse_keyword(struct translation *t, const struct rule_line *rule)
{
	struct nearest nearest = { rule->word[0] };

	for (size_t i = 0; i < ARRAY_SIZE(keywords); i++)
		nearest_offer(&nearest, keywords[i].name);
	return refuse(t, rule->at[0], "unknown rule; %s",
		      nearest_hint(&nearest, "they begin as DLID 2 does"));
}

static bool take_condition(struct translation *t, const struct rule_line *rule)
{
	const char *joint = strcasecmp(rule->word[1], "or") ? "and" : "or";

	if (strcasecmp(rule->word[1], joint))
		return refuse(t, rule->at[1], "COND takes AND or OR");
	if (rule->negated)
		return refuse(t, rule->at[0], "COND cannot be negated");
	if (t->joint && strcmp(t->joint, joint))
		return refuse(t, rule->at[1], "an earlier COND says otherwise");
	t->joint = joint;
	return true;
}

static bool take_transport(struct translation *t, const struct rule_line *rule)
{
	static const char *const types[][2] = {
		{ "RC", "rc" },
		{ "UC", "uc" },
		{ "RD", "opcode in {0x40..0x5f}" },
		{ "UD", "ud" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		if (!strcasecmp(rule->word[1], types[i][0])) {
			text_printf(&t->terms, "%s\n", types[i][1]);
			return true;
		}
	}
	return refuse(t, rule->at[1], "PTYPE takes RC, UC, RD or UD");
}

static bool take_number(struct translation *t, const struct rule_line *rule)
{
	const struct keyword *keyword = rule->keyword;
	u64 value;

	if (strlen(rule->word[1]) == SHOWN ||
	    !spelling_number(rule->word[1], &value) || value > keyword->most)
		return refuse(t, rule->at[1],
			      "%s takes a decimal or 0x number up to %#llx",
			      keyword->name, keyword->most);
	text_printf(&t->terms, "%s == %#llx\n", keyword->expression,
		    (value & keyword->mask) << keyword->shift);
	return true;
}

static bool take_rule(struct translation *t, const struct rule_line *rule)
{
	if (!rule->keyword)
		return refuse_keyword(t, rule);
	if (*rule->word[2])
		return refuse(t, rule->at[2], "a rule has only one value");
	if (rule->keyword == COND)
		return take_condition(t, rule);
	if (rule->negated)
		text_str(&t->terms, "not ");
	return rule->keyword == PTYPE ? take_transport(t, rule) :
					take_number(t, rule);
}

static char *join_terms(struct translation *t, bool trigger)
{
	const char *joint = t->joint ?: "and";
	struct text all = {};

	if (!t->terms.len && (trigger || !strcmp(joint, "or")))
		text_str(&all, "none");
	for (size_t i = 0; i + 1 < t->terms.len; i++)
		if (t->terms.data[i] == '\n')
			text_printf(&all, " %s ", joint);
		else
			text_char(&all, t->terms.data[i]);
	text_cstr(&all);
	return all.data;
}

char *rules_translate(const char *text, bool trigger,
		      struct filter_error *error)
{
	struct translation t = { text, error };
	char *expression = NULL;
	struct rule_line rule;
	bool right = true;

	while (right && next_rule(&text, &rule))
		right = take_rule(&t, &rule);
	if (right)
		expression = join_terms(&t, trigger);
	text_free(&t.terms);
	return expression;
}
