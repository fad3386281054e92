// SPDX-License-Identifier: GPL-2.0
/* The sink that prints: how a line begins and ends, and when it is written. */
#include <stdlib.h>
#include <unistd.h>

#include "base/json.h"
#include "print/detail.h"
#include "print/event.h"
#include "print/line.h"
#include "stream/per_port.h"
#include "track/knowledge.h"

#define WRITE_AT (64 << 10)

enum time_style {
	TIME_OF_DAY,
	TIME_NONE,
	TIME_EPOCH,
	TIME_SINCE_LAST,
	TIME_DATE,
	TIME_SINCE_FIRST,
};

/* @label is the port's name as lines have it, while @hosts is as it was. */
struct port_memory {
	struct port_news history;
	struct text label;
	bool hosts;
};

/**
 * struct printer - the sink
 * @sink: its face
 * @config: how to print
 * @out: what has not been written yet
 * @summary: a line's meaning, on its way into JSON
 * @members: an event's members
 * @ports: a struct port_memory for each
 * @nr_ports: how many ports have been looked at
 * @hosts: those belong to more than one host
 * @packets: how many have been printed that had no frame number
 * @since: the time that TIME_SINCE_* count from
 * @started: @since is set
 * @status: what the last write came to, as put() returns it
 */
struct printer {
	struct sink sink;
	struct print_config config;
	struct text out;
	struct text summary;
	struct text members;
	struct per_port ports;
	unsigned int nr_ports;
	bool hosts;
	u64 packets;
	u64 since;
	bool started;
	int status;
};

static void write_out(struct printer *pr)
{
	pr->status = pr->status ?: text_print(&pr->out);
}

static void put_interval(struct printer *pr, u64 ns)
{
	u64 since = pr->started ? pr->since : ns;

	text_char(&pr->out, ns < since ? '-' : ' ');
	text_duration(&pr->out, ns < since ? since - ns : ns - since);
	pr->since = pr->config.time_style == TIME_SINCE_LAST ? ns : since;
	pr->started = true;
}

static void put_time(struct printer *pr, u64 ns)
{
	switch (pr->config.time_style) {
	case TIME_NONE:
		return;
	case TIME_EPOCH:
		text_seconds(&pr->out, ns);
		break;
	case TIME_DATE:
		text_date(&pr->out, ns);
		text_char(&pr->out, ' ');
		fallthrough;
	case TIME_OF_DAY:
		text_clock(&pr->out, ns);
		break;
	default:
		put_interval(pr, ns);
	}
	text_char(&pr->out, ' ');
}

/* What a file does not name is known by its numbers. */
static void make_label(struct printer *pr, const struct port *port,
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

static struct port_memory *memory_of(struct printer *pr,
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

static void put_frame(struct text *t, u64 frame)
{
	for (u64 limit = 10000; limit > frame && limit > 1; limit /= 10)
		text_char(t, ' ');
	if (frame)
		text_dec(t, frame);
	text_str(t, frame ? "  " : "   ");
}

static void begin_line(struct printer *pr, const char *type, u64 frame,
		       u64 time, const struct port_memory *port)
{
	struct text *t = &pr->out;

	if (pr->config.json) {
		json_begin_line(t);
		json_begin_string(t, "type");
		text_str(t, type);
		json_end_string(t);
		json_seconds(t, "time", erf_time_to_ns(time));
		if (frame)
			json_number(t, "frame", frame);
	} else {
		if (pr->config.numbers)
			put_frame(t, frame);
		put_time(pr, erf_time_to_ns(time));
	}
	if (port)
		text_bytes(t, port->label.data, port->label.len);
}

static void put_json_summary(struct printer *pr)
{
	json_key(&pr->out, "summary");
	json_quote(&pr->out, text_cstr(&pr->summary), pr->summary.len);
}

static void print_packet(struct printer *pr, struct packet_info *pi, u64 frame)
{
	struct port_memory *port = memory_of(pr, pi->port);
	const struct print_config *config = &pr->config;
	const struct opasnc_packet *view = &pi->packet.view;
	const struct record *rec = pi->packet.rec;
	struct text *t = &pr->out;

	port->history.known = true;
	begin_line(pr, "packet", frame, pi->time, port);
	if (config->json) {
		pr->summary.len = 0;
		line_packet(&pr->summary, pi, config);
		put_json_summary(pr);
		json_hosts(t, &pi->knowledge->names, pi->lids, NAMES_NOW);
		json_number(t, "captured", view->known);
	} else {
		text_str(t, view->direction == SNC_OUTBOUND ? "out " :
			    view->direction == SNC_INBOUND  ? "in  " :
							      "?   ");
		line_packet(t, pi, config);
		text_char(t, '\n');
	}
	if (config->json || config->verbose) {
		detail_learnt(t, pi, config);
		detail_fields(t, rec, config);
	}
	if (config->hex || config->hex_and_ascii || config->ascii)
		detail_bytes(t, rec, config);
	if (config->json)
		json_end_line(t);
}

static void print_event(struct printer *pr, const struct item *item)
{
	struct port_memory *port = NULL;
	struct port_news nobody = {};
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
	begin_line(pr, type, item->frame, item->time, port);
	if (pr->config.json) {
		put_json_summary(pr);
		text_str(&pr->out, text_cstr(&pr->members));
		json_end_line(&pr->out);
	} else {
		text_printf(&pr->out, "*** %s\n", text_cstr(&pr->summary));
	}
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
	if (pr->config.flush || item->kind == ITEM_TICK ||
	    pr->out.len >= WRITE_AT)
		write_out(pr);
	return pr->status;
}

static int printer_close(struct sink *sink)
{
	struct printer *pr = container_of(sink, struct printer, sink);
	struct port_memory *ports = (void *)pr->ports.slots;
	int status;

	write_out(pr);
	status = min(pr->status, 0);
	for (unsigned int i = 0; i < pr->ports.count; i++)
		text_free(&ports[i].label);
	free(ports);
	text_free(&pr->out);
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
	return &pr->sink;
}
