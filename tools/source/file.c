// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/alloc.h"
#include "base/log.h"
#include "format/meta.h"
#include "source/file.h"
#include "source/foreign.h"
#include "source/packets.h"

/* Each takes memory, and damage can make one of every record. */
#define MAX_PORTS 65536
#define MAX_ORIGINS (8 * MAX_PORTS) /* four to a source id, and pcapng's */

/* What came of looking at a unit. */
enum outcome {
	GOT_FAILURE = -1,
	GOT_END,
	GOT_ITEM, /* an item, and the unit has to be looked at again */
	GOT_LAST_ITEM, /* an item, and the unit is used up */
	GOT_NOTHING, /* no item, so go on */
};

int file_open(struct file *f, const char *path, size_t nr_files,
	      const struct merge_config *config)
{
	bool named = strcmp(path, "-");

	f->config = config;
	f->name = named ? path : "standard input";
	f->origins.path = named ? path : "stdin";
	f->origins.registry = config->registry;
	f->origins.merged = nr_files > 1;
	if (input_open(&f->in, path, nr_files, config->registry)) {
		log_errno("%s", f->name);
		return -1;
	}
	if (config->first_pass && !(named && f->in.regular)) {
		log_msg("%s: --align reads its input twice; save it in a file",
			f->name);
		return -1;
	}
	return 0;
}

void file_close(struct file *f)
{
	input_close(&f->in);
	container_close(&f->container);
	origins_free(&f->origins);
	free(f->failure);
	free(f->copies);
	free(f->text);
}

static enum outcome fail(struct file *f, const char *why)
{
	if (input_offset(&f->in))
		f->failure = xasprintf("%s, at byte %llu, after frame %llu",
				       why, input_offset(&f->in), f->frames);
	else
		f->failure = xstrdup(why);
	return GOT_FAILURE;
}

static enum outcome refill(struct file *f, size_t size, struct item *item)
{
	switch (input_need(&f->in, size)) {
	case INPUT_READY:
		return GOT_NOTHING;
	case INPUT_IDLE:
		*item = (struct item){ .kind = ITEM_TICK, .time = f->time };
		return GOT_ITEM;
	default:
		if (f->in.problem || input_left(&f->in))
			return fail(f,
				    f->in.problem ?: "the file is cut short");
		return GOT_END;
	}
}

/* A port is announced with its first item, and at that item's time. */
static enum outcome announce(struct file *f, const struct unit *unit,
			     struct origin *origin, struct item *item)
{
	const struct merge_config *config = f->config;
	const struct port *port = origin->port;

	if (port->index < config->nr_offsets)
		origin->offset = config->offsets[port->index];
	f->first_port = f->first_port ?: port;
	f->several_nodes |= port_node(port) != port_node(f->first_port);

	f->current = origins_port(&f->origins, port);
	f->current->filter = origin->filter;
	f->current->resumed = origin->ended;
	f->current->joined |= f->container.joined;
	origin->in_file = f->current;
	origin->ended = false;
	origin->pending -= !!origin->pending;
	origin->announced = !origin->pending;
	origin->extension = port_extension(port);
	origin->untouched =
		origin->announced && !origin->offset &&
		origin->key == port_key(&origin->extension, port->interface);
	*item = (struct item){
		.kind = ITEM_PORT,
		.time = unit_time(unit, origin),
		.port = port,
	};
	return GOT_ITEM;
}

static bool parse_comment(struct file *f, const void *data, size_t len,
			  struct item *item, struct port *port)
{
	f->text = xreallocarray(f->text, len + 1, 1);
	*(char *)mempcpy(f->text, data, len) = '\0';
	return meta_parse(f->text, item, port, &f->fact);
}

static void take_counts(struct origin *origin, struct counts *counts)
{
	struct opasnc_counts *tap = &counts->tap;

	if (tap->last_loss) {
		tap->first_loss = origin_time(origin, tap->first_loss);
		tap->last_loss = origin_time(origin, tap->last_loss);
	}
	if (counts->gap.to) {
		counts->gap.from = origin_time(origin, counts->gap.from);
		counts->gap.to = origin_time(origin, counts->gap.to);
	}
	if (!counts->final)
		return;
	/* Should more packets or counts follow, the port is announced again. */
	origin->nr_open -= !!origin->nr_open;
	origin->ended = !origin->nr_open;
	origin->announced = !origin->ended;
	origin->untouched &= origin->announced;
}

static enum outcome take_event(struct file *f, const struct unit *unit,
			       struct origin *origin, struct item *item)
{
	if (!origin->port)
		origin = origin_resolve(&f->origins, origin);
	f->packet_next = false;
	if (!origin->announced && (!origin->ended || item->kind == ITEM_COUNTS))
		return announce(f, unit, origin, item);
	f->current = origin->in_file;
	item->port = origin->port;
	item->time = unit_time(unit, origin);
	item->file = f->origins.path;
	if (unit->kind == UNIT_RECORD)
		item->frame = f->frames + 1;
	if (item->kind == ITEM_COUNTS)
		take_counts(origin, &item->counts);
	return GOT_LAST_ITEM;
}

static enum outcome take_provenance(struct file *f, const struct unit *unit,
				    const struct foreign *rec,
				    struct item *item)
{
	struct opasnc_span comment;
	struct port port;

	if (!origin_read_tags(&f->origins, rec->key, rec->data, rec->len,
			      &comment) ||
	    !parse_comment(f, comment.data, comment.len, item, &port))
		return GOT_NOTHING;
	if (item->kind != ITEM_PORT)
		return take_event(f, unit,
				  origin_get(&f->origins, rec->key,
					     unit->interface),
				  item);
	origin_describe(&f->origins, &port, unit->interface,
			__le64_to_cpu(rec->erf->time) ?: 1);
	return GOT_NOTHING;
}

static enum outcome take_record(struct file *f, struct unit *unit, size_t size,
				struct item *item)
{
	struct origin *origin;
	struct foreign rec;

	if (!foreign_parse(unit, &rec)) {
		f->skipped.too_short++;
		return GOT_NOTHING;
	}
	if (rec.type == ERF_TYPE_META)
		return take_provenance(f, unit, &rec, item);
	if (!foreign_is_packet(&rec)) {
		f->skipped.by_type[rec.type]++;
		return GOT_NOTHING;
	}
	origin = origin_get(&f->origins, rec.key, unit->interface);
	if (!origin->port)
		origin = origin_resolve(&f->origins, origin);
	f->packet_next = true;
	if (!origin->announced)
		return announce(f, unit, origin, item);
	packets_copy(f, unit, size, item);
	return GOT_ITEM;
}

/* The comment on a pcapng interface, or on its statistics. */
static enum outcome take_comment(struct file *f, const struct unit *unit,
				 struct item *item)
{
	struct origin *iface = origin_get(
		&f->origins, origin_interface_key(unit->interface), 0);
	struct port port;
	bool ours = parse_comment(f, unit->data, unit->len, item, &port);

	if (unit->kind == UNIT_COMMENT)
		return ours && item->kind != ITEM_PORT && iface->described ?
			       take_event(f, unit, iface->described, item) :
			       GOT_NOTHING;
	if (ours && item->kind == ITEM_PORT)
		iface->described =
			origin_describe(&f->origins, &port, unit->interface, 0);
	else
		origin_name_interface(&f->origins, unit->interface, unit->name,
				      unit->name_len);
	return GOT_NOTHING;
}

static enum outcome take_unit(struct file *f, struct unit *unit, size_t size,
			      struct item *item)
{
	switch (unit->kind) {
	case UNIT_RECORD:
		return take_record(f, unit, size, item);
	case UNIT_INTERFACE:
	case UNIT_COMMENT:
		return take_comment(f, unit, item);
	case UNIT_NOT_ERF:
		f->skipped.not_erf++;
		f->skipped.linktype = unit->interface;
		return GOT_NOTHING;
	case UNIT_DAMAGED:
		return fail(f, unit->name);
	default:
		return GOT_NOTHING;
	}
}

static enum outcome read_unit(struct file *f, struct item *item)
{
	struct container *c = &f->container;
	const char *problem;
	struct unit unit;
	enum outcome result;
	size_t size;

	if (f->config->registry->nr_ports > MAX_PORTS ||
	    f->origins.count > MAX_ORIGINS)
		return fail(f, "too many ports: the limit is 65536");
	if (c->nr_interfaces > MAX_PORTS)
		return fail(f, "too many interfaces: the limit is 65536");
	if (c->native && packets_in_place(f, item))
		return GOT_ITEM;
	if (input_left(&f->in) < CONTAINER_PEEK)
		return refill(f, CONTAINER_PEEK, item);
	problem = c->parse ? NULL : container_open(c, f->in.data);
	if (problem)
		return fail(f, problem);
	size = c->parse(c, f->in.data, input_left(&f->in), &unit);
	if (size > input_left(&f->in))
		return refill(f, size, item);

	result = take_unit(f, &unit, size, item);
	if (result >= GOT_LAST_ITEM) {
		f->in.data += size;
		f->frames += unit.kind == UNIT_RECORD ||
			     unit.kind == UNIT_NOT_ERF ||
			     unit.kind == UNIT_FRAME;
		container_advance(c, &unit);
	}
	return result;
}

int file_next(struct file *f, struct item *item)
{
	enum outcome result;

	do
		result = read_unit(f, item);
	while (result == GOT_NOTHING);
	if (result <= GOT_END)
		return result;
	f->time = item->kind == ITEM_PACKETS ? item->packets.last_time :
					       item->time;
	return 1;
}
