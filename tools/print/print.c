// SPDX-License-Identifier: GPL-2.0
/* The sink that prints: what each line gets, and when it is written. */
#include <stdlib.h>
#include <unistd.h>

#include "base/json.h"
#include "base/threads.h"
#include "print/event.h"
#include "print/page.h"
#include "stream/per_port.h"

/* Bytes of drafts. With every field or byte, their lines are ten times as long. */
#define PAGE_FULL (256 << 10)
#define PAGE_FULL_OF_DETAIL (64 << 10)

/* @label is the port's name as lines have it, while @hosts is as it was. */
struct port_memory {
	struct port_news history;
	struct text label;
	bool hosts;
};

/**
 * struct printer - the sink
 * @sink: its operations
 * @config: how to print
 * @workers: each job finishes a page
 * @page: the one that is being drafted
 * @full: how much it takes
 * @summary: an event's meaning
 * @members: its members
 * @ports: a struct port_memory for each
 * @nr_ports: how many ports have been looked at
 * @hosts: those belong to more than one host
 * @packets: how many have been printed that had no frame number
 * @since: the time that TIME_SINCE_* count from
 * @started: @since is set
 * @status: what the last write came to, as put() returns it
 * @pages: by slot
 */
struct printer {
	struct sink sink;
	struct print_config config;
	struct workers *workers;
	struct page *page;
	size_t full;
	struct text summary;
	struct text members;
	struct per_port ports;
	unsigned int nr_ports;
	bool hosts;
	u64 packets;
	u64 since;
	bool started;
	int status;
	struct page pages[WORKERS_SLOTS];
};

static void finish_page(void *printer, u32 slot)
{
	struct printer *pr = printer;
	/* What lies beside it changes with every line. */
	const struct print_config config = pr->config;

	page_finish(&pr->pages[slot], &config);
}

/* Write the pages that are finished; or, with @all, finish them first. */
static void turn_page(struct printer *pr, bool all)
{
	struct workers *w = pr->workers;
	int slot;

	pr->page = &pr->pages[workers_add(w)];
	while (!pr->status &&
	       (slot = workers_take(w, all || workers_full(w))) >= 0)
		pr->status = text_print(&pr->pages[slot].lines);
}

static struct stamp stamp_of(struct printer *pr, u64 frame, u64 time)
{
	u64 ns = erf_time_to_ns(time), since = pr->started ? pr->since : ns;

	pr->since = pr->config.time_style == TIME_SINCE_LAST ? ns : since;
	pr->started = true;
	return (struct stamp){ frame, ns, since };
}

/* What a file does not name is known by its numbers. */
static noinline void make_label(struct printer *pr, const struct port *port,
				struct text *t)
{
	char id[16], number[16];
	const char *host = *port->host ? port->host : id;
	const char *name = *port->name ? port->name : number;

	snprintf(id, sizeof(id), "%llx", port->host_id);
	snprintf(number, sizeof(number), "if%u",
		 4 * (max(port->source, 1) - 1) + port->interface);
	t->len = 0;
	if (pr->config.json) {
		json_string(t, "host", host);
		json_string(t, "adapter", name);
		if (port->namesake)
			json_guid(t, "guid", port->guid);
		return;
	}
	if (pr->hosts) {
		text_escaped(t, host, SIZE_MAX);
		if (port->namesake)
			text_printf(t, "(%#llx)", port->guid);
		text_char(t, ':');
	}
	text_escaped(t, name, SIZE_MAX);
	text_char(t, ' ');
}

static inline struct port_memory *memory_of(struct printer *pr,
					    const struct port *port)
{
	struct port_memory *m = per_port(&pr->ports, port, struct port_memory);
	struct port *const *all = port->registry->ports;

	/* A merge knows of a port before that port's first item comes. */
	for (; pr->nr_ports < port->registry->nr_ports; pr->nr_ports++)
		if (port_node(all[pr->nr_ports]) != port_node(all[0]))
			pr->hosts = true;
	if (likely(m->label.len && m->hosts == pr->hosts))
		return m;
	m->hosts = pr->hosts;
	make_label(pr, port, &m->label);
	return m;
}

static void print_packet(struct printer *pr, struct packet_info *pi, u64 frame)
{
	struct port_memory *port = memory_of(pr, pi->port);
	const struct stamp stamp = stamp_of(pr, frame, pi->time);

	port->history.known = true;
	page_add_packet(pr->page, &pr->config, &stamp, &port->label, pi);
}

static noinline void print_event(struct printer *pr, const struct item *item)
{
	struct port_memory *port = NULL;
	struct port_news nobody = {};
	struct stamp stamp;
	const char *type;

	if (item->port) {
		port = memory_of(pr, item->port);
		if (item->kind == ITEM_PORT)
			make_label(pr, item->port, &port->label);
	}
	pr->summary.len = 0;
	pr->members.len = 0;
	type = event_describe(&pr->summary, &pr->members, item,
			      port ? &port->history : &nobody);
	if (!type)
		return;
	stamp = stamp_of(pr, item->frame, item->time);
	page_add_event(pr->page, &pr->config, &stamp,
		       port ? &port->label : NULL, type, &pr->summary,
		       &pr->members);
}

static int printer_put(struct sink *sink, const struct item *item)
{
	struct printer *pr = container_of(sink, struct printer, sink);

	if (pr->status)
		return pr->status;
	if (item->kind == ITEM_PACKETS)
		print_packet(pr, item->packets.info,
			     item->packets.frame ?: ++pr->packets);
	else
		print_event(pr, item);
	if (pr->config.flush || item->kind == ITEM_TICK)
		turn_page(pr, true);
	else if (pr->page->drafts.len >= pr->full)
		turn_page(pr, false);
	return pr->status;
}

static int printer_close(struct sink *sink)
{
	struct printer *pr = container_of(sink, struct printer, sink);
	struct port_memory *ports = (void *)pr->ports.slots;
	int status;

	if (!pr->status)
		turn_page(pr, true);
	status = min(pr->status, 0);
	for (unsigned int i = 0; i < pr->ports.count; i++)
		text_free(&ports[i].label);
	free(ports);
	workers_free(pr->workers);
	for (size_t i = 0; i < ARRAY_SIZE(pr->pages); i++)
		page_free(&pr->pages[i]);
	text_free(&pr->summary);
	text_free(&pr->members);
	free(pr);
	return status;
}

struct sink *print_open(const struct print_config *config)
{
	struct printer *pr = xzalloc(sizeof(*pr));

	pr->sink = (struct sink){ printer_put, printer_close };
	pr->config = *config;
	pr->config.flush |= isatty(STDOUT_FILENO);
	pr->workers = workers_create(
		config->live ? WORKERS_NONE : WORKERS_AT_ONCE, finish_page, pr);
	pr->page = pr->pages;
	pr->full = config->json || config->verbose || print_has_bytes(config) ?
			   PAGE_FULL_OF_DETAIL :
			   PAGE_FULL;
	return &pr->sink;
}
