// SPDX-License-Identifier: GPL-2.0
#include "base/json.h"
#include "decode/summary.h"
#include "print/event.h"
#include "stream/counts.h"

static const char *describe_loss(struct text *line, struct text *members,
				 const struct counts *counts,
				 struct port_news *history)
{
	u64 total = 0;

	for (size_t i = 0; i < ARRAY_SIZE(history->lost); i++) {
		u64 now = counts->tap.lost[i], before = history->lost[i];
		u64 lost = now - min(now, before);

		history->lost[i] = now;
		/* A file without counts has these from its packets' hints. */
		if (!lost || (counts->unknown && i == OPASNC_NR_LOSSES))
			continue;
		text_printf(line, "%s%llu packet%s lost: %s", total ? "; " : "",
			    lost, plural(lost), counts_loss_reason(i));
		total += lost;
	}
	json_number(members, "lost", total);
	return total ? "loss" : NULL;
}

static void put_state(struct text *t, const char *label,
		      const struct value_names *names, u8 state)
{
	const char *name = state ? name_of(names, state) : NULL;

	text_str(t, label);
	if (name)
		text_str(t, name);
	else
		text_dec(t, state);
}

/* That a port was Active when the capture began goes without saying. */
static const char *describe_state(struct text *line, struct text *members,
				  const struct item *item,
				  struct port_news *history)
{
	bool news = history->known || item->state.logical != PORT_ACTIVE;

	history->known = true;
	put_state(line, "port state ", &port_state_names, item->state.logical);
	put_state(line, ", physical state ", &physical_state_names,
		  item->state.physical);
	clause_dec(line, ", lid ", item->state.lid);
	json_number(members, "state", item->state.logical);
	json_number(members, "physical", item->state.physical);
	json_number(members, "lid", item->state.lid);
	return news ? "state" : NULL;
}

static const char *describe_counter(struct text *line, struct text *members,
				    const struct item *item)
{
	text_str(line, "counter ");
	text_escaped(line, item->counter.name, SIZE_MAX);
	clause_dec(line, " rose by ", item->counter.rise);
	clause_dec(line, " to ", item->counter.value);
	json_string(members, "counter", item->counter.name);
	json_number(members, "rise", item->counter.rise);
	json_number(members, "value", item->counter.value);
	return "counter";
}

const char *event_describe(struct text *line, struct text *members,
			   const struct item *item, struct port_news *history)
{
	switch (item->kind) {
	case ITEM_COUNTS:
		return describe_loss(line, members, &item->counts, history);
	case ITEM_STATE:
		return describe_state(line, members, item, history);
	case ITEM_COUNTER:
		return describe_counter(line, members, item);
	case ITEM_NOTE:
		text_escaped(line, item->note, SIZE_MAX);
		return "note";
	default:
		return NULL;
	}
}
