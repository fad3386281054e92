// SPDX-License-Identifier: GPL-2.0
/*
 * The judge: do native ERF files hold the same packets as a wire log? Order,
 * time and what the chip fills in are left aside. It shares no code with the
 * tap, and prints
 *
 *	wire N captured N missing-out N missing-in N extra N cut N
 *
 * -w FILE	the wire log
 * -b N, -e N	the captures must hold the part between these two offsets
 * -a N		they began after this offset. What a timer sent from there to -b,
 *		or after -e, they may hold or not; it counts as "wire" if they do.
 * -i N		only the captures' interface N
 * -s N		packets were cut to N bytes
 * -c		any packet may be cut; otherwise only expected and damaged ones
 * -m		packets may be missing
 * -p		outbound PSM2 packets may be missing
 * -u		inbound PSM2 packets may be missing
 */
#include <endian.h>
#include <err.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

struct packet {
	uint8_t *snc; /* 16 bytes, then the packet */
	size_t have; /* both lengths count the SnC header */
	size_t len;
	bool optional;
	size_t skip; /* if matched: how far to the next that may not be */
};

struct list {
	struct packet *at;
	size_t count;
};

static size_t snaplen;
static bool any_cut, may_miss, may_miss_psm[2];
static int interface = -1;

static uint64_t word(const struct packet *p)
{
	uint64_t raw;

	memcpy(&raw, p->snc + 8, sizeof(raw));
	return le64toh(raw);
}

static bool inbound(const struct packet *p)
{
	return p->snc[1] == 1;
}

static bool damaged(const struct packet *p)
{
	return inbound(p) && (word(p) >> 53 || (word(p) >> 12 & 7) == 3);
}

static bool bypass(const struct packet *p)
{
	return inbound(p) ? (word(p) >> 12 & 7) == 4 : word(p) >> 28 & 1;
}

/* Where a 9B packet's BTH is, or 0. */
static size_t bth(const struct packet *p)
{
	size_t at;

	if (bypass(p) || p->have < 24)
		return 0;
	at = (p->snc[17] & 3) == 3 ? 64 : 24;
	return at < p->have ? at : 0;
}

static int opcode(const struct packet *p)
{
	return bth(p) ? p->snc[bth(p)] : -1;
}

static void blank(struct packet *p, size_t from, size_t to)
{
	for (; from < MIN(to, p->have); from++)
		p->snc[from] = 0;
}

static void add(struct list *list, struct packet p)
{
	if (p.len >= 24)
		blank(&p, p.len - (bypass(&p) ? 5 : 4), p.len);
	if (opcode(&p) >= 0xc0)
		blank(&p, bth(&p) + 18, bth(&p) + 20);
	if (powerof2(list->count))
		list->at =
			reallocarray(list->at, 2 * list->count + 1, sizeof(p));
	if (!list->at)
		err(2, "no memory");
	list->at[list->count++] = p;
}

static uint8_t *slurp(const char *path, size_t begin, size_t end, size_t *size)
{
	int fd = open(path, O_RDONLY);
	struct stat st;
	uint8_t *data;

	if (fd < 0 || fstat(fd, &st))
		err(2, "%s", path);
	*size = MIN(end, (size_t)st.st_size) - begin;
	data = malloc(*size + 1);
	if (!data || pread(fd, data, *size, begin) != (ssize_t)*size)
		err(2, "reading %s", path);
	close(fd);
	return data;
}

static void load(struct list *list, const char *path, size_t begin, size_t end,
		 int only, bool optional)
{
	size_t size, rlen;
	uint8_t *data = slurp(path, begin, end, &size);

	for (size_t at = 0; at < size; at += rlen) {
		uint8_t *rec = data + at;
		size_t head = 16, wlen;

		rlen = size - at < 16 ? 0 : rec[10] << 8 | rec[11];
		if (optional && (!rlen || rlen > size - at))
			break; /* the model is writing it */
		if (rlen < 16 || rlen > size - at)
			errx(2, "%s: broken record at %zu", path, begin + at);
		if ((rec[8] & 0x7f) != 28 ||
		    (only >= 0 && (rec[9] & 3) != only))
			continue;
		for (int more = rec[8]; more & 0x80 && head < rlen; head += 8)
			more = rec[head];
		wlen = rec[14] << 8 | rec[15];
		if (rlen < head + 16 || wlen < 16)
			errx(2, "%s: no SnC header at %zu", path, begin + at);
		for (size_t i = head + wlen; i < rlen; i++)
			if (rec[i])
				errx(1, "%s: dirty padding at %zu", path, at);
		add(list, (struct packet){ rec + head, MIN(wlen, rlen - head),
					   wlen, optional });
	}
}

/* Zero if one is the start of the other. */
static int order(const struct packet *a, const struct packet *b)
{
	int diff = memcmp(a->snc, b->snc, 16);

	/* A damaged packet's length is the claim in its RHF, just compared. */
	if (!diff && !damaged(a))
		diff = (int)a->len - (int)b->len;
	return diff ?: memcmp(a->snc, b->snc, MIN(a->have, b->have));
}

static int by_bytes(const void *a, const void *b)
{
	const struct packet *p = a, *q = b;

	return order(p, q)			   ?:
		       (int)p->have - (int)q->have ?:
						     p->optional - q->optional;
}

static int longest_first(const void *a, const void *b)
{
	const struct packet *p = a, *q = b;

	return (int)q->have - (int)p->have;
}

static bool rightly_cut(const struct packet *p)
{
	size_t whole = snaplen ? MIN(p->len, snaplen + 16) : p->len;

	if (p->have >= whole)
		return p->have == whole;
	return any_cut || damaged(p) || (inbound(p) && !(word(p) >> 12 & 7));
}

static bool match(struct list *wire, const struct packet *p)
{
	size_t low = 0, high = wire->count;

	while (low < high) {
		size_t mid = (low + high) / 2;

		if (order(&wire->at[mid], p) < 0)
			low = mid + 1;
		else
			high = mid;
	}
	while (high < wire->count && wire->at[high].skip)
		high += wire->at[high].skip;
	if (high == wire->count || order(&wire->at[high], p) ||
	    p->have > wire->at[high].have || !rightly_cut(p))
		return false;
	wire->at[high].skip = 1;
	wire->at[low].skip = high - low + 1;
	return true;
}

static size_t complain(const char *what, const struct packet *p)
{
	static int said[2];

	if (said[*what == 'e']++ >= 4)
		return 1;
	fprintf(stderr, "%s: %zu of %zu bytes:", what, p->have, p->len);
	for (size_t i = 0; i < MIN(p->have, 96); i++)
		fprintf(stderr, "%s%02x", i % 8 ? "" : " ", p->snc[i]);
	fputc('\n', stderr);
	return 1;
}

static int judge(struct list *wire, struct list *capture)
{
	size_t missing[2] = {}, extra = 0, cut = 0, faults = 0, due = 0;

	qsort(wire->at, wire->count, sizeof(*wire->at), by_bytes);
	qsort(capture->at, capture->count, sizeof(*wire->at), longest_first);
	for (size_t i = 0; i < capture->count; i++) {
		const struct packet *p = &capture->at[i];

		cut += p->have < p->len;
		if (!match(wire, p))
			extra += complain("extra", p);
	}
	for (size_t i = 0; i < wire->count; i++) {
		const struct packet *p = &wire->at[i];
		bool psm = opcode(p) >= 0xc0 && opcode(p) >> 3 != 0xe0 >> 3;

		due += p->skip || !p->optional;
		if (p->skip || p->optional)
			continue;
		missing[inbound(p)]++;
		if (!may_miss && !(psm && may_miss_psm[inbound(p)]))
			faults += complain("missing", p);
	}
	printf("wire %zu captured %zu missing-out %zu missing-in %zu extra %zu cut %zu\n",
	       due, capture->count, missing[0], missing[1], extra, cut);
	return extra || faults || !due;
}

int main(int argc, char **argv)
{
	struct list wire = {}, capture = {};
	size_t after = SIZE_MAX, begin = 0, end = SIZE_MAX;
	const char *log = NULL;
	int opt;

	while ((opt = getopt(argc, argv, "w:a:b:e:i:s:cmpu")) != -1) {
		if (opt == 'w')
			log = optarg;
		else if (opt == 'a')
			after = atol(optarg);
		else if (opt == 'b')
			begin = atol(optarg);
		else if (opt == 'e')
			end = atol(optarg);
		else if (opt == 'i')
			interface = atoi(optarg);
		else if (opt == 's')
			snaplen = atol(optarg);
		else if (opt == 'c')
			any_cut = true;
		else if (opt == 'm')
			may_miss = true;
		else if (opt == 'p' || opt == 'u')
			may_miss_psm[opt == 'u'] = true;
		else
			return 2;
	}
	if (!log || optind == argc)
		errx(2, "usage: wirecmp -w LOG [OPTION...] CAPTURE...");

	load(&wire, log, begin, end, -1, false);
	if (after <= begin)
		load(&wire, log, after, begin, -1, true);
	if (after != SIZE_MAX && end != SIZE_MAX)
		load(&wire, log, end, SIZE_MAX, -1, true);
	for (int i = optind; i < argc; i++)
		load(&capture, argv[i], 0, SIZE_MAX, interface, false);
	return judge(&wire, &capture);
}
