// SPDX-License-Identifier: GPL-2.0
#include <arpa/inet.h>
#include <ctype.h>
#include <strings.h>

#include "base/spelling.h"
#include "filter/lookup.h"

#define SHORT_WORD 5
#define SEE_THE_LIST "--list-fields shows those there are"

static const char *without_prefixes(const char *name)
{
	static const char *const prefixes[] = { "opa.", "snc.", "infiniband." };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (!strncasecmp(name, prefixes[i], strlen(prefixes[i])))
			name += strlen(prefixes[i]);
	return name;
}

/* Without @nearest, whether @known is @name; else only offer it. */
static bool is_called(const char *known, const char *name,
		      struct nearest *nearest)
{
	if (known && nearest)
		nearest_offer(nearest, known);
	return known && !nearest && !strcasecmp(known, name);
}

/* A short protocol's name is too near another's: icmp to igmp, smp to snmp. */
static bool word_is_called(const char *known, const char *name,
			   struct nearest *nearest)
{
	return !(nearest && known && strlen(known) <= SHORT_WORD) &&
	       is_called(known, name, nearest);
}

static const struct learnt_field *find_learnt(const char *name,
					      struct nearest *nearest)
{
	const struct learnt_field *learnt;

	for (size_t i = 0; learnt_fields[i]; i++)
		for (learnt = learnt_fields[i]; learnt->field.name; learnt++)
			if (is_called(learnt->field.name, name, nearest))
				return learnt;
	return NULL;
}

static struct operand find_operand(const char *name, struct nearest *nearest)
{
	struct operand s = { .mask = ~(u128)0 };

	for (const struct alias *alias = aliases; alias->name; alias++) {
		if (!word_is_called(alias->name, name, nearest))
			continue;
		s.name = alias->name;
		s.expression = alias->expression;
		memcpy(s.fields, alias->fields, sizeof(s.fields));
		if (!alias->expression)
			s.count = s.fields[0] == s.fields[1] ? 1 : 2;
		return s;
	}
	for (enum field_id id = 0; id < NR_FIELDS; id++) {
		if (!is_called(fields[id].name, name, nearest))
			continue;
		s.name = fields[id].name;
		s.fields[s.count++] = id;
		return s;
	}
	s.learnt = find_learnt(name, nearest);
	if (s.learnt) {
		s.name = s.learnt->field.name;
		s.count = 1;
		return s;
	}
	for (enum part_id part = 0; part < NR_PARTS; part++)
		if (word_is_called(parts[part].name, name, nearest))
			s.name = parts[part].name;
	return s;
}

struct operand lookup_field(const char *name)
{
	struct operand operand = find_operand(without_prefixes(name), NULL);

	if (operand.learnt) {
		operand.field = &operand.learnt->field;
		operand.width = field_width(operand.field);
	} else if (operand.count) {
		operand.field = &fields[operand.fields[0]];
		operand.width = field_widest(operand.fields[0]);
	}
	return operand;
}

bool lookup_is_name(const char *name)
{
	return lookup_field(name).name;
}

struct operand lookup_operand(const struct lexer *lexer)
{
	struct nearest nearest = { without_prefixes(lexer->word) };
	struct operand operand = lookup_field(lexer->word);
	u64 number;

	if (!strcasecmp(lexer->word, "length"))
		lexer_fail(
			lexer,
			"write \"len\" for bytes, or \"opa.length\" for the header's 4-byte words");
	if (operand.name)
		return operand;
	if (spelling_number(lexer->word, &number))
		lexer_fail(lexer, "a field's name must come before a number");
	find_operand(nearest.typed, &nearest);
	lexer_fail(lexer, "unknown name \"%.64s\"; %s", lexer->word,
		   nearest_hint(&nearest, SEE_THE_LIST));
}

static struct literal lookup_address(const struct lexer *lexer, u32 width)
{
	const char *slash = strchrnul(lexer->word, '/');
	u128 address = 0, host;
	u64 prefix = width;
	u8 bytes[16];

	if (!inet_pton(width == 32 ? AF_INET : AF_INET6,
		       strndupa(lexer->word, min(slash - lexer->word, 64)),
		       bytes) ||
	    (*slash && !spelling_number(slash + 1, &prefix)) || prefix > width)
		lexer_fail(lexer, "expected an address such as %s",
			   width == 32 ? "10.0.0.1" : "fe80::1");
	for (u32 i = 0; i < width / 8; i++)
		address = address << 8 | bytes[i];
	host = all_ones(width - prefix);
	return (struct literal){ { address & ~host, address | host } };
}

static __noreturn void no_such_value(const struct lexer *lexer,
				     const struct operand *operand)
{
	const struct value_names *names = operand->field->names;
	struct nearest nearest = { lexer->word };

	if (isdigit((u8)*lexer->word))
		lexer_fail(lexer,
			   "expected a decimal or 0x number of up to 64 bits");
	if (!names)
		lexer_fail(lexer, "%s takes a number", operand->name);
	for (; names; names = names->next)
		for (u32 i = 0; i < names->count; i++)
			nearest_offer(&nearest, names->list[i].text);
	lexer_fail(lexer, "%s has no value of this name; %s", operand->name,
		   nearest_hint(&nearest, SEE_THE_LIST));
}

static struct literal lookup_name(const struct lexer *lexer,
				  const struct operand *operand)
{
	const struct value_names *names = operand->field->names;

	for (; names; names = names->next) {
		const struct condition *when =
			names->when.bits.width ? &names->when : NULL;

		for (u32 i = 0; i < names->count; i++) {
			u32 value = names->list[i].value;

			if (spelling_same(names->list[i].text, lexer->word))
				return (struct literal){ { value, value },
							 when };
		}
	}
	no_such_value(lexer, operand);
}

struct literal lookup_literal(const struct lexer *lexer,
			      const struct operand *operand)
{
	enum field_format format = operand->field->format;
	u32 width = operand->width;
	u64 number;

	if (lexer->token != TOKEN_WORD && lexer->token != TOKEN_STRING)
		lexer_fail(lexer, "expected a value for %s", operand->name);
	if (format == FORMAT_GID || format == FORMAT_IPV4)
		return lookup_address(lexer, width);
	if (spelling_number(lexer->word, &number))
		return (struct literal){ { number, number } };
	/* An errno, as it lies in a word. */
	if (operand->field->names == &lustre_status_names &&
	    *lexer->word == '-' && spelling_number(lexer->word + 1, &number) &&
	    number && number <= INT32_MAX)
		return (struct literal){ { (u32)-number, (u32)-number } };
	if (width == 1 && spelling_same(lexer->word, "true"))
		return (struct literal){ { 1, 1 } };
	if (width == 1 && spelling_same(lexer->word, "false"))
		return (struct literal){};
	return lookup_name(lexer, operand);
}
