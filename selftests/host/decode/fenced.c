// SPDX-License-Identifier: GPL-2.0
/*
 *	fenced EXPRESSION <FILE
 *
 * Filter, print and mask each record of a file that corpus.py wrote, with an
 * unmapped page straight after it. A byte read or written past its end crashes.
 */
#include <err.h>
#include <sys/mman.h>

#include "decode/mask.h"
#include "filter/filter.h"
#include "print/detail.h"
#include "print/line.h"
#include "stage/stage.h"
#include "track/knowledge.h"

#define ROOM (1 << 16)

static u8 *make_fence(void)
{
	u8 *area = mmap(NULL, 2 * ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS,
			-1, 0);

	if (area == MAP_FAILED || mprotect(area, ROOM, PROT_READ | PROT_WRITE))
		err(1, "mmap");
	return area + ROOM;
}

static struct record *read_record(u8 *fence)
{
	struct record head, *rec;

	if (!fread(&head, sizeof(head), 1, stdin))
		return NULL;
	rec = (void *)(fence - record_size(&head));
	*rec = head;
	if (!fread(rec + 1, record_size(rec) - sizeof(head), 1, stdin))
		errx(1, "the file is cut short");
	return rec;
}

/* The tool's printer would work on a copy of the record, which has no fence. */
static int print(struct sink *sink, const struct item *item)
{
	static const struct print_config config = { .verbose = true,
						    .hex = true };
	struct packet_info *pi = item->packets.info;
	static struct text t;

	line_packet(&t, pi, &config);
	detail_learnt(&t, pi, &config);
	detail_fields(&t, pi->packet.rec, &config);
	detail_bytes(&t, pi->packet.rec, &config);
	return text_print(&t);
}

static int print_close(struct sink *sink)
{
	return 0;
}

int main(int argc, char **argv)
{
	struct sink lines = { print, print_close };
	struct registry *registry = registry_create();
	struct knowledge *k = knowledge_create();
	struct sink *printer =
		learn_open(k, &(const struct learn_config){}, &lines);
	struct item item = { .kind = ITEM_PACKETS,
			     .packets = { .count = 1, .registry = registry } };
	u8 *fence = make_fence();
	struct filter_error error;
	struct filter *filter;
	int status;
	struct record *rec;
	struct packet p;
	u8 copy[UINT16_MAX];

	filter = filter_compile(argv[1], &error);
	if (!filter)
		errx(2, "%s", error.message);
	while ((rec = read_record(fence))) {
		item.packets.data = (u8 *)rec;
		item.packets.size = record_size(rec);
		filter_match(filter, rec, NULL);
		printer->put(printer, &item);
		packet_init(&p, rec);
		mask_copy((void *)copy, &p, record_size(rec));
		packet_init(&p, rec);
		mask_copy_headers((void *)copy, &p, record_size(rec));
	}
	filter_free(filter);
	status = printer->close(printer);
	knowledge_free(k);
	registry_free(registry);
	return status;
}
