/* SPDX-License-Identifier: GPL-2.0 */
/* The tokens of an expression. */
#ifndef FILTER_LEXER_H
#define FILTER_LEXER_H

#include "filter/compiler.h"

enum token {
	TOKEN_END,
	TOKEN_WORD, /* a name, a number or an address */
	TOKEN_STRING,
	TOKEN_AND,
	TOKEN_OR,
	TOKEN_NOT,
	TOKEN_OPEN,
	TOKEN_CLOSE,
	TOKEN_OPEN_SET,
	TOKEN_CLOSE_SET,
	TOKEN_COMMA,
	TOKEN_RANGE,
	TOKEN_MASK,
	/* The relations */
	TOKEN_IN,
	TOKEN_EQ,
	TOKEN_NE,
	TOKEN_LT,
	TOKEN_LE,
	TOKEN_GT,
	TOKEN_GE,
};

/**
 * struct lexer - a point in an expression; a copy can look ahead
 * @c: the compiler
 * @text: the expression
 * @token: the token in hand
 * @offset: where it begins
 * @end: where it ends
 * @last: what the latest test compared, for a value that stands alone
 * @word: a word, or what a string holds
 */
struct lexer {
	struct compiler *c;
	const char *text;
	enum token token;
	size_t offset;
	size_t end;
	struct qualifiers *last;
	const char *word;
};

/* Fail, with the caret under the token in hand. */
__noreturn __printf(2, 3) void lexer_fail(const struct lexer *lexer,
					  const char *format, ...);

void lexer_next(struct lexer *lexer);

/* Move on if the token in hand is @token. */
bool lexer_take(struct lexer *lexer, enum token token);

#endif /* FILTER_LEXER_H */
