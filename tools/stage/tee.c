// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/alloc.h"
#include "base/log.h"
#include "stage/stage.h"

struct tee {
	struct sink sink;
	struct sink *first;
	struct sink *second;
	const struct tally *tally;
	bool second_ended;
};

static int tee_put(struct sink *sink, const struct item *item)
{
	struct tee *tee = container_of(sink, struct tee, sink);
	int status = tee->first->put(tee->first, item);
	struct item copy;

	if (item_is_for_recorder(item) || item_is_fact(item))
		return status;
	copy = *item;
	if (tee->tally && copy.kind == ITEM_PACKETS && !status)
		copy.packets.frame = tee->tally->frame - copy.packets.count + 1;
	/* The file outlives a closed pipe. A failure shows when it is closed. */
	if (!tee->second_ended && tee->second->put(tee->second, &copy)) {
		tee->second_ended = true;
		log_msg("printing has ended, but the file goes on");
	}
	return status;
}

static int tee_close(struct sink *sink)
{
	struct tee *tee = container_of(sink, struct tee, sink);
	int status = tee->first->close(tee->first);

	status = status_worse(status, tee->second->close(tee->second));
	free(tee);
	return status;
}

struct sink *tee_open(struct sink *first, struct sink *second,
		      const struct tally *tally)
{
	struct tee *tee = xzalloc(sizeof(*tee));

	*tee = (struct tee){ { tee_put, tee_close }, first, second, tally };
	return &tee->sink;
}
