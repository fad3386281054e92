// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <strings.h>

#include "filter/lexer.h"

struct token_spelling {
	const char *text;
	enum token token;
};

/* A sign comes before any that it begins with. */
static const struct token_spelling signs[] = {
	{ "&&", TOKEN_AND },	 { "||", TOKEN_OR },	   { "==", TOKEN_EQ },
	{ "!=", TOKEN_NE },	 { "<=", TOKEN_LE },	   { ">=", TOKEN_GE },
	{ "..", TOKEN_RANGE },	 { "!", TOKEN_NOT },	   { "&", TOKEN_MASK },
	{ "=", TOKEN_EQ },	 { "<", TOKEN_LT },	   { ">", TOKEN_GT },
	{ "(", TOKEN_OPEN },	 { ")", TOKEN_CLOSE },	   { ",", TOKEN_COMMA },
	{ "{", TOKEN_OPEN_SET }, { "}", TOKEN_CLOSE_SET },
};

static const struct token_spelling keywords[] = {
	{ "and", TOKEN_AND }, { "or", TOKEN_OR }, { "not", TOKEN_NOT },
	{ "in", TOKEN_IN },   { "eq", TOKEN_EQ }, { "ne", TOKEN_NE },
	{ "lt", TOKEN_LT },   { "le", TOKEN_LE }, { "gt", TOKEN_GT },
	{ "ge", TOKEN_GE },
};

void lexer_fail(const struct lexer *lexer, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	error_fill(lexer->c->error, lexer->offset, format, args);
	va_end(args);
	longjmp(lexer->c->failed, 1);
}

static size_t skip_blanks(const char *text, size_t at)
{
	for (;;) {
		at += strspn(text + at, " \t\r\n\f\v");
		if (text[at] != '#')
			return at;
		at += strcspn(text + at, "\r\n");
	}
}

static bool in_word(const char *at)
{
	if (*at == '.')
		return at[1] != '.';
	return (isascii(*at) && isalnum(*at)) || (*at && strchr("_-:/", *at));
}

static void read_word(struct lexer *lexer)
{
	const char *start = lexer->text + lexer->offset;

	while (in_word(lexer->text + lexer->end))
		lexer->end++;
	lexer->word = obstack_copy0(&lexer->c->pool, start,
				    lexer->end - lexer->offset);
	lexer->token = TOKEN_WORD;
	for (size_t i = 0; i < ARRAY_SIZE(keywords); i++)
		if (!strcasecmp(lexer->word, keywords[i].text))
			lexer->token = keywords[i].token;
}

static void read_string(struct lexer *lexer)
{
	const char *at = lexer->text + lexer->offset + 1;

	for (; *at != '"'; at++) {
		if (*at == '\\' && (at[1] == '"' || at[1] == '\\'))
			at++;
		if (!*at || *at == '\n')
			lexer_fail(lexer, "this string has no closing quote");
		obstack_1grow(&lexer->c->pool, *at);
	}
	lexer->word = obstack_copy0(&lexer->c->pool, "", 0);
	lexer->token = TOKEN_STRING;
	lexer->end = at + 1 - lexer->text;
}

static void read_sign(struct lexer *lexer)
{
	for (size_t i = 0; i < ARRAY_SIZE(signs); i++) {
		size_t len = strlen(signs[i].text);

		if (!strncmp(lexer->text + lexer->offset, signs[i].text, len)) {
			lexer->token = signs[i].token;
			lexer->end += len;
			return;
		}
	}
	if (lexer->text[lexer->offset] == '[')
		lexer_fail(lexer,
			   "fields go by name, as in tcp.flags.syn == 1");
	lexer_fail(lexer, "this character has no meaning in a filter");
}

void lexer_next(struct lexer *lexer)
{
	size_t at = skip_blanks(lexer->text, lexer->end);

	if (!lexer->text[at]) {
		lexer->offset = lexer->end;
		lexer->token = TOKEN_END;
		return;
	}
	lexer->offset = at;
	lexer->end = at;
	if (lexer->text[at] == '"')
		read_string(lexer);
	else if (in_word(lexer->text + at))
		read_word(lexer);
	else
		read_sign(lexer);
}

bool lexer_take(struct lexer *lexer, enum token token)
{
	if (lexer->token != token)
		return false;
	lexer_next(lexer);
	return true;
}
