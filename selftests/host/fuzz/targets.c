// SPDX-License-Identifier: GPL-2.0
/*
 * What libFuzzer feeds; $FUZZ_TARGET chooses. An input is a file as a user
 * would give it to the tool, so the tool can repeat what is found.
 */
#include <assert.h>
#include <err.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/alloc.h"
#include "decode/proto/lustre.h"
#include "decode/proto/nfs.h"
#include "decode/proto/nvme.h"
#include "print/print.h"
#include "report/report.h"
#include "source/source.h"
#include "stream/batch.h"
#include "targets.h"
#include "format/format.h"
#include "stage/stage.h"
#include "write/write.h"

struct memory_file {
	int fd;
	char path[32];
};

static struct memory_file input, output;
static struct registry *registry;
static void (*target)(const u8 *data, size_t size);

/* Whatever a packet holds, it stays text. */
static ssize_t check_text(void *cookie, const char *text, size_t len)
{
	for (size_t i = 0; i < len; i++)
		assert(((u8)text[i] >= ' ' && text[i] != 0x7f) ||
		       text[i] == '\n' || text[i] == '\t');
	return len;
}

/* Each record gets its own allocation, so that ASan knows where it ends. */
static void put_records(struct sink *sink, const struct batch *batch)
{
	u64 count = 0;

	for (const struct record *rec = batch_first(batch);
	     rec != batch_end(batch); rec = record_next(rec)) {
		void *copy = xzalloc(record_size(rec));
		struct item one;

		memcpy(copy, rec, record_size(rec));
		batch_part(batch, copy, copy, count++, 1, &one);
		sink->put(sink, &one);
		free(copy);
	}
	assert(count == batch->count);
}

/* Pass a file to @sink, close that, and return the number of packets. */
static u64 pump(const char *path, struct sink *sink)
{
	const struct merge_config config = { registry, &path, 1 };
	struct source *source = merge_open(&config);
	struct item item;
	u64 packets = 0;

	while (source && source->next(source, &item) > 0) {
		if (item.kind != ITEM_PACKETS) {
			sink->put(sink, &item);
			continue;
		}
		packets += item.packets.count;
		put_records(sink, &item.packets);
	}
	sink->close(sink);
	if (source)
		source->close(source);
	return packets;
}

/* What can be read can be written, and read again. */
static void fuzz_files(const u8 *data, size_t size)
{
	static const char *const formats[] = { "erf", "pcap", "pcapng" };
	const struct files_config config = {
		.pattern = output.path,
		.format = format_named(formats[size / 4 % 3]),
		.registry = registry,
	};
	struct tally tally = {};
	u64 packets;

	assert(!ftruncate(output.fd, 0));
	packets = pump(input.path, files_open(&config, &tally));
	registry_free(registry);
	registry = registry_create();
	assert(packets ==
	       pump(output.path,
		    select_open(&(struct select_config){}, &tally, NULL)));
}

static void pump_learning(struct knowledge *k, struct sink *sink)
{
	pump(input.path, learn_open(k, &(const struct learn_config){}, sink));
	knowledge_free(k);
}

static void fuzz_print(const u8 *data, size_t size)
{
	const struct print_config config = {
		.verbose = size / 4 % 3 == 1,
		.json = size / 4 % 3 == 2,
		.hex = size / 4 % 5 == 1,
		.time_style = size / 4 % 4,
	};
	const struct edit_config edit = { .mask = true, .headers = size & 64 };
	struct sink *sink = print_open(&config);

	pump_learning(knowledge_create(),
		      size / 4 % 7 ? sink : edit_open(&edit, sink));
}

static void fuzz_report(const u8 *data, size_t size)
{
	struct knowledge *k = knowledge_create();

	pump_learning(k, report_open(k, size / 4 % 2, NULL));
}

/* A reply is read as that of a READ, in version 3 or 4. */
static bool read_nfs(struct storage_header *h)
{
	if (!rpcrdma_read(h, false) || !rpc_read(h, header_value(h, RDMA_XID)))
		return false;
	if (header_value(h, RPC_TYPE) == RPC_CALL)
		return true;
	nfs_set_call(h, PROGRAM_NFS, 3 + h->len / 4 % 2,
		     h->len / 4 % 2 ? 1 : NFS3_READ);
	header_set(h, NFS4_OPCODE, NFS4_READ);
	nfs_read_results(h, RPC_PLAIN);
	return true;
}

static bool read_storage(struct storage_header *h, const u8 *data, u32 size)
{
	const struct packet p = { .span = { .data = data }, .end = size };

	header_open(h, &p, 0, size);
	return o2ib_read(h, false) || read_nfs(h) ||
	       nvme_read_command(h, false) || nvme_read_response(h);
}

/*
 * The input is a send's payload, since a run's tables are too slow to set up for
 * each. What is kept of it must read the same.
 */
static void fuzz_storage(const u8 *data, size_t size)
{
	static struct storage_header whole, less;
	u8 *kept = xzalloc(size + 1);

	if (read_storage(&whole, data, size)) {
		assert(whole.reach <= size);
		header_copy(&whole, kept, size, false);
		assert(read_storage(&less, kept, size));
		assert(!strcmp(whole.job, less.job));
		for (enum storage_field id = 0; id < NR_STORAGE_FIELDS; id++)
			assert(header_value(&whole, id) ==
			       header_value(&less, id));
	}
	free(kept);
}

/* The same bytes serve as a packet to run the program on. */
static void try_filter(const char *text, const u8 *data, size_t size)
{
	size_t len = sizeof(struct snc_header) + size % 1000;
	struct record *rec = xzalloc(sizeof(*rec) + len);
	struct filter_error error;
	struct filter *filter = filter_compile(text, &error);
	unsigned int nr_insns;

	rec->erf.rlen = __cpu_to_be16(sizeof(*rec) + len);
	rec->erf.wlen = __cpu_to_be16(len);
	memcpy((u8 *)(record_snc(rec) + 1), data,
	       len - sizeof(struct snc_header));
	if (filter) {
		filter_program(filter, &nr_insns);
		assert(nr_insns <= OPASNC_MAX_INSNS);
		if (!filter_needs_knowledge(filter))
			filter_match(filter, rec, NULL);
		filter_dump(filter, stdout);
		filter_free(filter);
	} else {
		assert(error.offset <= strlen(text));
		filter_report(text, &error);
	}
	free(rec);
}

static void fuzz_expression(const u8 *data, size_t size)
{
	char *text = strndup((const char *)data, size);

	try_filter(text, data, size);
	free(text);
}

static void fuzz_rules(const u8 *data, size_t size)
{
	char *text = filter_read_file(input.path, size % 2);

	if (text)
		try_filter(text, data, size);
	free(text);
}

static void memory_file_open(struct memory_file *file)
{
	file->fd = memfd_create("fuzz", 0);
	sprintf(file->path, "/proc/self/fd/%d", file->fd);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	static const struct {
		const char *name;
		void (*run)(const u8 *data, size_t size);
	} targets[] = {
		{ "files", fuzz_files },   { "print", fuzz_print },
		{ "report", fuzz_report }, { "expression", fuzz_expression },
		{ "rules", fuzz_rules },   { "storage", fuzz_storage },
	};

	for (size_t i = 0; i < ARRAY_SIZE(targets); i++)
		if (!strcmp(getenv("FUZZ_TARGET") ?: "", targets[i].name))
			target = targets[i].run;
	if (!target)
		errx(2, "set FUZZ_TARGET");
	memory_file_open(&input);
	memory_file_open(&output);
	stdout = fopencookie(NULL, "w",
			     (cookie_io_functions_t){ .write = check_text });
	return 0;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	assert(!ftruncate(input.fd, size));
	assert(pwrite(input.fd, data, size, 0) == size);
	registry = registry_create();
	target(data, size);
	fflush(stdout);
	registry_free(registry);
	return 0;
}
