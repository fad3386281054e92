// SPDX-License-Identifier: GPL-2.0
/*
 * The stage that tells the sinks what the other stages do to each port's
 * packets. It passes on copies: the ports themselves belong to the source.
 */
#include <stdlib.h>

#include "stage/stage.h"
#include "stream/per_port.h"

struct describe {
	struct sink sink;
	struct sink *next;
	struct registry *registry;
	const char *filter;
	struct edit_config edit;
	struct strings filters;
	struct per_port copies; /* each a pointer, since sinks keep it */
	size_t nr_changed; /* how many of the registry's changes they have */
};

static const char *all_filters(struct describe *d, const char *earlier)
{
	if (!earlier && !d->filter)
		return NULL;
	/* An expression can compare a key, or carry one in a comment. */
	if (d->edit.mask)
		return "(masked)";
	if (!earlier || !d->filter)
		return earlier ?: d->filter;
	return intern_printf(&d->filters, "(%s) and (%s)", earlier, d->filter);
}

static const struct port *update_copy(struct describe *d,
				      const struct port *port)
{
	struct port **slot = per_port(&d->copies, port, struct port *);
	struct port *copy = *slot ?: xzalloc(sizeof(*copy));

	*copy = *port;
	copy->filter = all_filters(d, port->filter);
	port_cut(copy, round_up(d->edit.snaplen, 8));
	copy->masked |= d->edit.mask;
	copy->headers |= d->edit.headers;
	*slot = copy;
	return copy;
}

static void follow_changes(struct describe *d)
{
	const struct registry *registry = d->registry;

	while (d->nr_changed < registry->nr_changed)
		update_copy(
			d, registry->ports[registry->changed[d->nr_changed++]]);
}

static noinline int put_with_copy(struct describe *d, const struct item *item)
{
	struct item described = *item;
	union fact fact;

	follow_changes(d);
	if (item->port)
		described.port = update_copy(d, item->port);
	if (item->kind == ITEM_OWNER && d->edit.mask) {
		fact = *item->fact;
		*fact.ownership.owner.command = '\0';
		*fact.ownership.owner.user = '\0';
		described.fact = &fact;
	}
	return d->next->put(d->next, &described);
}

static int describe_put(struct sink *sink, const struct item *item)
{
	struct describe *d = container_of(sink, struct describe, sink);

	if (unlikely(item->port || d->nr_changed < d->registry->nr_changed))
		return put_with_copy(d, item);
	return d->next->put(d->next, item);
}

static int describe_close(struct sink *sink)
{
	struct describe *d = container_of(sink, struct describe, sink);
	struct port **copies;
	int status;

	follow_changes(d);
	status = d->next->close(d->next);
	copies = (void *)d->copies.slots;
	for (unsigned int i = 0; i < d->copies.count; i++)
		free(copies[i]);
	free(copies);
	strings_free(&d->filters);
	free(d);
	return status;
}

struct sink *describe_open(struct registry *registry, const char *filter,
			   const struct edit_config *edit, struct sink *next)
{
	struct describe *d = xzalloc(sizeof(*d));

	d->sink = (struct sink){ describe_put, describe_close };
	d->next = next;
	d->registry = registry;
	d->filter = filter;
	d->edit = *edit;
	return &d->sink;
}
