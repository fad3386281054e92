/* SPDX-License-Identifier: GPL-2.0 */
/* The items of one file. */
#ifndef SOURCE_FILE_H
#define SOURCE_FILE_H

#include "format/container.h"
#include "format/skipped.h"
#include "source/input.h"
#include "source/origin.h"
#include "source/source.h"

/**
 * struct file - a capture being read
 * @config: how
 * @name: for messages
 * @in: its bytes
 * @container: their framing
 * @origins: its ports
 * @skipped: what it has besides
 * @frames: how many have been read
 * @time: of the last item
 * @first_port: NULL until it has had one
 * @several_nodes: it has had ports of several hosts
 * @failure: why it ended early, to be freed
 * @copies: packets that had to be changed
 * @capacity: of @copies
 * @text: the last comment
 * @fact: what that says, if it is a fact
 * @current: what it has of the port of the last event
 * @packet_next: that was an ITEM_PORT, and a packet follows
 * @has_packets: any has been found
 * @number: its place among the files, which decides who goes first in a tie
 * @overlaps: it has things in common with another, or with itself
 * @held: how many of its ports have been held back
 * @next_is_new: its next packet is already known to be new
 */
struct file {
	const struct merge_config *config;
	const char *name;
	struct input in;
	struct container container;
	struct origins origins;
	struct skipped skipped;
	u64 frames;
	u64 time;
	const struct port *first_port;
	bool several_nodes;
	char *failure;
	u8 *copies;
	size_t capacity;
	char *text;
	union fact fact;
	struct file_port *current;
	bool packet_next;
	bool has_packets;
	u32 number;
	bool overlaps;
	u32 held;
	bool next_is_new;
};

/* @path must outlive the stream. @nr_files files are read together. */
int file_open(struct file *f, const char *path, size_t nr_files,
	      const struct merge_config *config);

/*
 * As a source's next(), but counts are as the file has them, a port comes
 * again with each capture, and a failure is left in @f->failure
 * for the caller to report.
 */
int file_next(struct file *f, struct item *item);
void file_close(struct file *f);

#endif /* SOURCE_FILE_H */
