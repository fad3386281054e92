// SPDX-License-Identifier: GPL-2.0
/* The cable, and the rules by which it drops, damages and marks packets. */
#include "model.h"

#define HOLD_MS 20

struct action {
	const char *name;
	u64 errors;
	void (*change)(struct packet *p);
	bool drop;
};

struct rule {
	const struct action *action;
	struct options options;
	long matched;
	long hits;
};

static void mark_fecn(struct packet *p)
{
	packet_mark(p, MARK_FECN);
}

static void mark_becn(struct packet *p)
{
	packet_mark(p, MARK_BECN);
}

static void hold(struct packet *p)
{
	p->hold = true;
}

static const struct action actions[] = {
	{ "drop", .drop = true },
	{ "hold", .change = hold },
	{ "fecn", .change = mark_fecn },
	{ "becn", .change = mark_becn },
	{ "corrupt", RHF_ICRC_ERROR, packet_corrupt },
	{ "icrc", RHF_ICRC_ERROR },
	{ "length", RHF_LENGTH_ERROR },
	{ "ecc", RHF_ECC_ERROR },
	{ "tid", RHF_TID_ERROR },
	{ "dc", RHF_DC_ERROR },
	{ "dc-uncorrectable", RHF_DC_UNCORRECTABLE },
	{ "kdeth-length", RHF_KHDR_LENGTH_ERROR },
	{ "error" },
};

static GSList *rules;

/* Returns false if there is no such action. */
bool cable_add_rule(const char *name, const struct options *options)
{
	for (u32 i = 0; i < ARRAY_SIZE(actions); i++) {
		struct rule rule = { &actions[i], *options };

		if (strcmp(name, actions[i].name))
			continue;
		rules = g_slist_append(rules, g_memdup2(&rule, sizeof(rule)));
		return true;
	}
	return false;
}

void cable_clear(void)
{
	g_slist_free_full(g_steal_pointer(&rules), g_free);
}

static bool allows(long wanted, u32 value)
{
	return wanted == UNSET || wanted == value;
}

static bool rule_hits(struct rule *rule, const struct adapter *from,
		      const struct packet *p)
{
	const struct options *o = &rule->options;
	long position;

	if (!allows(o->from, from->unit) || !allows(o->qp, packet_qp(p)) ||
	    !allows(o->opcode, packet_opcode(p)) ||
	    (o->opcode != UNSET && !p->bth) || rule->hits == o->count)
		return false;

	position = ++rule->matched - o->skip;
	if (position <= 0 || position % o->every)
		return false;
	rule->hits++;
	return true;
}

static void rule_apply(const struct rule *rule, struct packet *p)
{
	const struct options *o = &rule->options;

	if (rule->action->change)
		rule->action->change(p);
	p->errors |= rule->action->errors | RHF_TYPE_ERROR(o->rte);
	p->wrong_type = o->type ?: p->wrong_type;
	p->claim = o->claim ?: p->claim;
}

static bool survives(struct adapter *from, struct packet *p)
{
	for (GSList *node = rules; node; node = node->next) {
		struct rule *rule = node->data;

		if (!rule_hits(rule, from, p))
			continue;
		wirelog_hit(from, p, rule->action->name);
		if (rule->action->drop)
			return false;
		rule_apply(rule, p);
	}
	return true;
}

void cable_release(void *adapter)
{
	struct adapter *to = adapter;

	timer_del(to->release);
	while (to->held.head)
		receive(to, g_queue_pop_head(&to->held));
}

/* No packet overtakes one that is held. */
static void carry(struct adapter *to, struct packet *p)
{
	if (!p->hold && !to->held.head) {
		receive(to, p);
		return;
	}
	g_queue_push_tail(&to->held, p);
	timer_mod_anticipate(to->release,
			     qemu_clock_get_ms(QEMU_CLOCK_VIRTUAL) + HOLD_MS);
}

/* Send the PBC and packet in @buffer, from context or engine @n of @path. */
void cable_send(struct adapter *a, const u8 *buffer, const char *path, u32 n)
{
	g_autofree struct packet *p = packet_create(buffer);

	if (!p)
		return;
	wirelog_sent(a, p, path, n);
	if (a->chip->interrupted)
		wirelog_hit(a, p, "nested");
	if (!link_is_up(a))
		return;
	count_sent(a, p);
	if (survives(a, p))
		carry(a->peer, g_steal_pointer(&p));
}
