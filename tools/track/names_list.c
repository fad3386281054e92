// SPDX-License-Identifier: GPL-2.0
/* A list of names, as opaextractlids, opareport or opasaquery printed it. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "base/log.h"
#include "decode/lid.h"
#include "track/name_sources.h"

#define BLANKS " \t"
#define LIST_MAX_BYTES (256U << 20)
#define LIST_MAX_LINE 1024
#define MAX_LIDS_OF_PORT 128 /* an LMC of 7 */

/**
 * struct list - one that is being read
 * @names: where it goes
 * @path: its file
 * @in: the same, open
 * @width: bytes in a character: 2 if Windows has saved it as UTF-16
 * @big_endian: their order
 * @bytes: how many have been read
 * @nr_lids: how many it has named
 * @last: opasaquery's latest record, whose GUID is on a later line
 */
struct list {
	struct names *names;
	const char *path;
	FILE *in;
	u32 width;
	bool big_endian;
	u64 bytes;
	u64 nr_lids;
	struct host last;
};

/* A port, whose LIDs go up to @last_lid. */
struct entry {
	struct host host;
	u32 last_lid;
};

static int next_char(struct list *l)
{
	int c = getc_unlocked(l->in), other;

	l->bytes += l->width;
	if (l->width == 1 || c == EOF)
		return c;
	other = getc_unlocked(l->in);
	if (other == EOF)
		return EOF;
	c = l->big_endian ? c << 8 | other : other << 8 | c;
	return c == 0xa0 ? ' ' : c < 0x80 ? c : '?';
}

static void read_byte_order(struct list *l)
{
	int c = getc(l->in);

	l->width = c == 0xff || c == 0xfe ? 2 : 1;
	l->big_endian = c == 0xfe;
	if (l->width == 2)
		getc(l->in);
	else
		ungetc(c, l->in);
}

/* Any of the three line ends will do. What is too long for an entry is cut. */
static bool next_line(struct list *l, char line[LIST_MAX_LINE])
{
	bool in_colour = false;
	size_t len = 0;
	int c;

	while ((c = next_char(l)) != EOF && c != '\n' && c != '\r' &&
	       l->bytes <= LIST_MAX_BYTES) {
		if (c == '\x1b' || in_colour)
			in_colour = !isalpha(c);
		else if (c == 0xa0 && len && (u8)line[len - 1] == 0xc2)
			line[len - 1] = ' ';
		else if (c && len < LIST_MAX_LINE - 1)
			line[len++] = c;
	}
	line[len] = '\0';
	return (c != EOF || len) && l->bytes <= LIST_MAX_BYTES;
}

/* A spreadsheet puts quotes round fields. */
static char *trim(char *text)
{
	char *end;

	text += strspn(text, BLANKS "\"");
	for (end = strchr(text, '\0');
	     end > text && strchr(BLANKS "\"", end[-1]);)
		*--end = '\0';
	return text;
}

static bool parse_hex(char *text, u64 *value)
{
	char *end;

	text = trim(text);
	if (strncasecmp(text, "0x", 2) || !isxdigit((u8)text[2]))
		return false;
	errno = 0;
	*value = strtoull(text, &end, 16);
	return !*end && !errno;
}

/* One LID, or with an LMC the first and the last. */
static bool parse_lids(char *text, struct entry *e)
{
	char *first = strsep(&text, "-");
	u64 low, high;

	if (!parse_hex(first, &low))
		return false;
	high = low;
	if ((text && !parse_hex(text, &high)) ||
	    high - low >= MAX_LIDS_OF_PORT || high > UINT32_MAX)
		return false;
	e->host.lid = low;
	e->last_lid = high;
	return true;
}

/* GUID;port;type;description;LID. The description may hold a separator. */
static bool parse_extracted(char *line, struct entry *e)
{
	char separator[] = { line[strcspn(line, ";,\t")], '\0' };
	char *lid;

	while ((lid = *separator ? strrchr(line, *separator) : NULL) &&
	       !*trim(lid + 1))
		*lid = '\0';
	if (!lid)
		return false;
	*lid++ = '\0';
	if (!parse_hex(strsep(&line, separator), &e->host.guid) ||
	    !strsep(&line, separator) || !strsep(&line, separator) || !line)
		return false;
	host_set_name(&e->host, trim(line), SIZE_MAX);
	return parse_lids(lid, e);
}

/* LID GUID port type description */
static bool parse_reported(char *line, struct entry *e)
{
	char *words[4], *type;

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (!line)
			return false;
		line += strspn(line, BLANKS);
		words[i] = strsep(&line, BLANKS);
	}
	type = words[3];
	host_set_name(&e->host, line ?: "", SIZE_MAX);
	return parse_lids(words[0], e) && parse_hex(words[1], &e->host.guid) &&
	       isdigit((u8)*words[2]) && isalpha((u8)*type);
}

/* The word after @label, which is cut off from the rest of the line. */
static char *word_after(char *line, const char *label)
{
	char *word = strstr(line, label);

	if (!word)
		return NULL;
	word += strlen(label);
	word += strspn(word, BLANKS);
	return strsep(&word, BLANKS);
}

/* LID: 0x00000001 Type: FI  Name: description */
static bool parse_queried(char *line, struct entry *e)
{
	const char *name = strstr(line, "Name:");

	if (strncmp(line, "LID:", 4) || !name)
		return false;
	host_set_name(&e->host, name + strlen("Name:"), SIZE_MAX);
	return parse_lids(word_after(line, "LID:"), e);
}

static bool parse_entry(const char *line, struct entry *e)
{
	static bool (*const forms[])(char *line, struct entry *e) = {
		parse_queried,
		parse_reported,
		parse_extracted,
	};
	char copy[LIST_MAX_LINE];

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		*e = (struct entry){};
		memcpy(copy, line, strlen(line) + 1);
		if (forms[i](copy, e))
			return true;
	}
	return false;
}

/* A later line replaces an earlier, as when a new list is added to an old. */
static int add_entry(struct list *l, struct entry *e)
{
	struct host *host = &e->host;

	l->last = *host;
	l->nr_lids++;
	names_learn_port(l->names, host, NAME_LIST, 0);
	while (host->lid++ < e->last_lid)
		names_learn(l->names, host, NAME_LIST, 0);
	if (host_at(l->names, e->last_lid) || !lid_is_unicast(e->last_lid))
		return 0;
	log_msg("%s: too many LIDs: the limit is %lu", l->path, MAX_NAMED_LIDS);
	return -1;
}

static int take_line(struct list *l, char *line)
{
	struct entry e;
	char *after, *guid;

	if (!strncmp(line, "\xef\xbb\xbf", 3))
		line += 3;
	line += strspn(line, BLANKS);
	if (*line == '#')
		return 0;
	/* clush and pdsh begin each line with the node that it came from. */
	after = strstr(line, ": ");
	if (parse_entry(line, &e) || (after && parse_entry(after + 2, &e)))
		return add_entry(l, &e);
	if (!strncasecmp(line, "0x", 2) || !strncmp(line, "LID: ", 5)) {
		log_msg("%s: skipping what is not a whole entry: %.80s",
			l->path, line);
		l->last.lid = 0;
	}
	guid = word_after(line, "PortGuid:");
	if (guid && !l->last.guid && parse_hex(guid, &l->last.guid))
		names_learn_port(l->names, &l->last, NAME_LIST, 0);
	return 0;
}

static int read_lines(struct list *l)
{
	char line[LIST_MAX_LINE];

	read_byte_order(l);
	while (next_line(l, line))
		if (take_line(l, line))
			return -1;
	if (ferror(l->in))
		log_errno("%s", l->path);
	else if (l->bytes > LIST_MAX_BYTES)
		log_msg("%s: too large for a list of names: the limit is %u MiB",
			l->path, LIST_MAX_BYTES >> 20);
	else if (!l->nr_lids)
		log_msg("%s names no LID; save the output of opaextractlids there",
			l->path);
	else
		return 0;
	return -1;
}

int names_read_list(struct names *names, const char *path)
{
	struct list l = { names, path, fopen(path, "re") };
	int status;

	if (!l.in) {
		log_errno("%s", path);
		return -1;
	}
	status = read_lines(&l);
	fclose(l.in);
	return status;
}
