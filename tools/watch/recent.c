// SPDX-License-Identifier: GPL-2.0
/* The latest findings, kept for longer than their interval. */
#include "watch/interval.h"

/* The first place, made free by moving its earlier self or the oldest out. */
static struct recent *make_first(struct overview *overview,
				 struct table_key key)
{
	struct recent *all = overview->recent;
	unsigned int at = 0;

	while (at < overview->nr_recent &&
	       memcmp(&all[at].key, &key, sizeof(key)))
		at++;
	at = min(at, NR_RECENT - 1);
	overview->nr_recent = max(overview->nr_recent, at + 1);
	memmove(all + 1, all, at * sizeof(*all));
	return all;
}

/* Of those that come together, the worst ends up first. */
void recent_read(struct overview *overview, const struct findings *findings)
{
	u32 count = min(findings->nr_certain, NR_RECENT);

	overview->nr_unlisted = findings->nr_certain - count;
	for (u32 i = count; i--;) {
		const struct finding *finding = findings->sorted[i];
		const struct evidence *evidence = finding->by_end;
		struct recent *recent =
			make_first(overview, finding->entry.key);

		*recent = (struct recent){
			.key = finding->entry.key,
			.kind = finding->kind,
			.time = evidence->when.to,
			.noticed = overview->period.to,
			.count = evidence->count,
		};
		copy_text(recent->text, evidence->text);
	}
}
