// SPDX-License-Identifier: GPL-2.0
/* The names of the ports that were captured, and those saved with them. */
#include <strings.h>

#include "decode/lid.h"
#include "track/name_sources.h"

static struct host host_of_port(const struct port *port, u32 lid)
{
	struct host host = { .lid = lid, .guid = port->guid };

	if (!port->host_is_file)
		host_set_name(&host, port->host, sizeof(port->host));
	return host;
}

static bool is_same_host(const struct host *a, const struct host *b)
{
	return !strcasecmp(a->name, b->name) && a->guid == b->guid;
}

/* A LID that two of them have must wait for its time. */
void names_foresee(struct names *names, const struct registry *registry)
{
	struct names first = {};

	names_init(&first);
	for (unsigned int i = 0; i < registry->nr_ports; i++) {
		const struct port *port = registry->ports[i];
		const struct host host = host_of_port(port, port->lid);

		names_learn_port(&first, &host, NAME_PACKET, 0);
	}
	for (const struct host *h = NULL; (h = host_next(&first, h));)
		if (!h->renewed)
			names_learn_port(names, h, NAME_PACKET, 0);
	names_free(&first);
}

static void take_lid(struct names *names, const struct port *port, u32 lid,
		     u64 time)
{
	struct host *own = per_port(&names->ports, port, struct host);
	const struct host *holder = host_at(names, own->lid);
	const struct host host = host_of_port(port, lid);
	u32 left = own->lid;

	/* With a GUID, what is known of the host moves with it. */
	if (left != lid && holder && !host.guid && is_same_host(holder, own))
		names_forget(names, left, NAME_PORT, time);
	holder = host_at(names, lid);
	names->unsure |= holder && !holder->listed && *holder->name &&
			 !is_same_host(holder, &host);
	*own = host;
	names->checked = NULL;
	names_learn_port(names, &host, NAME_PORT, time);
}

void names_follow_port(struct names *names, const struct item *item)
{
	struct host *own = per_port(&names->ports, item->port, struct host);

	if (item->kind == ITEM_PORT && item->port->lid)
		take_lid(names, item->port, item->port->lid, item->time);
	else if (item->kind == ITEM_PORT)
		names->unsure |= !!*host_of_port(item->port, 0).name;
	else if (item->kind == ITEM_STATE && item->state.lid)
		take_lid(names, item->port, item->state.lid, item->time);
	else if (item->kind == ITEM_COUNTS && item->counts.final)
		names_release(names, own->lid);
}

void names_check_port(struct names *names, const struct packet_info *pi)
{
	const struct host *own = per_port(&names->ports, pi->port, struct host);
	const struct host *holder = host_at(names, own->lid);

	if (!own->lid && pi->packet.view.direction == SNC_OUTBOUND &&
	    lid_is_unicast(pi->lids.source))
		take_lid(names, pi->port, pi->lids.source, pi->time);
	else if (pi->port->registry->nr_ports > 1 && holder &&
		 holder->of_port && strcmp(holder->name, own->name))
		names_learn(names, own, NAME_PORT, pi->time);
	else if (own->lid)
		names->checked = pi->port;
}

void names_learn_saved(struct names *names, const struct host *saved, u64 time)
{
	struct host host = *saved;

	host_set_name(&host, saved->name, sizeof(saved->name));
	names_learn(names, &host, host.listed ? NAME_SAVED : NAME_PACKET, time);
}
