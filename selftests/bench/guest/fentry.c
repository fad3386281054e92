// SPDX-License-Identifier: GPL-2.0
/*
 * usage: fentry OBJECT SIZE FILE
 *
 * Load fentry.bpf.c, and copy its records to FILE until SIGINT.
 */
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <bpf/libbpf.h>

static volatile sig_atomic_t stopping;

static void stop(int signal)
{
	stopping = 1;
}

static int save(void *count, void *record, size_t size)
{
	++*(long *)count;
	return fwrite_unlocked(record, size, 1, stdout) ? 0 : -1;
}

static int load(const char *path, __u32 size)
{
	struct bpf_object *object = bpf_object__open(path);

	if (!object ||
	    bpf_map__set_initial_value(bpf_object__find_map_by_name(object,
								    ".rodata"),
				       &size, sizeof(size)) ||
	    bpf_object__load(object) ||
	    !bpf_program__attach(bpf_object__next_program(object, NULL)))
		err(1, "%s", path);
	return bpf_object__find_map_fd_by_name(object, "ring");
}

int main(int argc, char **argv)
{
	static char buffer[1 << 20];
	struct ring_buffer *ring;
	long count = 0;

	if (argc != 4)
		errx(2, "usage: fentry OBJECT SIZE FILE");
	if (!freopen(argv[3], "w", stdout))
		err(1, "%s", argv[3]);
	/* stdio passes on a record that is larger than its buffer uncopied. */
	setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));
	ring = ring_buffer__new(load(argv[1], atoi(argv[2])), save, &count,
				NULL);
	if (!ring)
		err(1, "cannot map the ring");
	signal(SIGINT, stop);
	fputs("listening on hfi1\n", stderr);
	while (!stopping) {
		ring_buffer__poll(ring, 250);
		if (ring_buffer__consume(ring) < 0 || fflush(stdout))
			err(1, "cannot write");
	}
	fprintf(stderr, "%ld packets captured\n", count);
	return 0;
}
