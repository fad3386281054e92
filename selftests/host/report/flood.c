// SPDX-License-Identifier: GPL-2.0
/*
 * usage: flood [-n PACKETS] [-c CONNECTIONS] [-r RATE] [-d DROPS] [-o SECONDS]
 *              [-s SEED] FILE [PEER-FILE]
 *
 * Write a large capture, cut after the headers: RC sends and their ACKs, on
 * connections that take turns at random. PEER-FILE gets the other end, whose
 * clock is SECONDS ahead. DROPS of the sends never arrive and are repeated;
 * their frames in FILE are printed.
 */
#include <endian.h>
#include <err.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define SECOND (1ULL << 32)
#define EPOCH (1700000000 * SECOND + 4096)
#define PAYLOAD 1024

struct __attribute__((packed)) record {
	uint64_t time;
	uint8_t type, flags;
	uint16_t rlen, lctr, wlen;
	uint8_t port, direction, reserved[6];
	uint64_t word;
	uint16_t lrh[4];
	uint32_t bth[3], aeth;
};

struct node {
	FILE *file;
	uint64_t clock;
	uint16_t lid;
};

static uint64_t now = EPOCH, step = SECOND / 1000000, frames;

static void put(const struct node *node, struct record *rec, bool inbound)
{
	uint64_t words = be16toh(rec->lrh[2]);

	rec->time = htole64(now + node->clock + (inbound ? step / 2 : 0));
	rec->direction = inbound;
	rec->word = htole64(inbound ? words | 2 << 12 : words + 1);
	if (node->file && !fwrite_unlocked(rec, sizeof(*rec), 1, node->file))
		err(1, "write");
}

static void cross(const struct node *from, const struct node *to, uint32_t qp,
		  uint32_t psn, bool is_ack, bool dropped)
{
	uint16_t len = is_ack ? 28 : 24 + PAYLOAD;
	struct record rec = {
		.type = 28,
		.flags = 4,
		.rlen = htobe16(sizeof(rec)),
		.wlen = htobe16(16 + len),
		.port = 1,
		.lrh = { htobe16(2), htobe16(to->lid), htobe16(len / 4),
			 htobe16(from->lid) },
		.bth = { htobe32((is_ack ? 0x11 : 0x04) << 24 | 0x8001),
			 htobe32(qp), htobe32((uint32_t)!is_ack << 31 | psn) },
	};

	put(from, &rec, false);
	if (!dropped)
		put(to, &rec, true);
	now += step;
	frames++;
}

static void generate(const struct node *a, const struct node *b,
		     uint64_t packets, uint32_t connections, uint64_t drops)
{
	uint32_t *psns = calloc(connections, sizeof(*psns));
	uint64_t dropped = 0;

	if (!psns)
		err(1, "calloc");
	for (uint32_t i = 0; i < connections; i++)
		psns[i] = random();
	for (uint64_t turn = 0; frames < packets; turn++) {
		uint32_t i = turn < connections ? turn : random() % connections;
		uint32_t psn = psns[i]++ & 0xffffff;

		/* In the first third, so that the captures run on after. */
		if (dropped < drops &&
		    3 * frames * drops > packets * (dropped + 1)) {
			cross(a, b, 2 + i, psn, false, true);
			printf("%lu\n", frames);
			dropped++;
		}
		cross(a, b, 2 + i, psn, false, false);
		cross(b, a, 0x400000 + i, psn, true, false);
	}
	free(psns);
}

static void create(struct node *node, const char *path)
{
	node->file = path ? fopen(path, "w") : NULL;
	if (path && !node->file)
		err(1, "%s", path);
}

int main(int argc, char **argv)
{
	long packets = 10000000, connections = 100000, rate = 1000000;
	struct node a = { .lid = 1 }, b = { .lid = 2 };
	long drops = 0;
	int option;

	while ((option = getopt(argc, argv, "n:c:r:d:o:s:")) != -1) {
		if (option == 'n')
			packets = atol(optarg);
		else if (option == 'c')
			connections = atol(optarg);
		else if (option == 'r')
			rate = atol(optarg);
		else if (option == 'd')
			drops = atol(optarg);
		else if (option == 'o')
			b.clock = atol(optarg) * SECOND;
		else if (option == 's')
			srandom(atol(optarg));
		else
			return 2;
	}
	if (optind == argc || packets < 0 || connections < 1 || rate < 1)
		errx(2, "see the top of flood.c for its usage");
	step = SECOND / rate;
	create(&a, argv[optind]);
	create(&b, argv[optind + 1]);
	generate(&a, &b, packets, connections, drops);
	if (fclose(a.file) || (b.file && fclose(b.file)))
		err(1, "write");
	return 0;
}
