// SPDX-License-Identifier: GPL-2.0
/* What keeps a report with no findings from being an all-clear. */
#include "report/summary.h"

static const struct {
	const char *name;
	const char *words;
} caveats[NR_CAVEATS] = {
	[CAVEAT_NO_PACKETS] = { "no-packets", "there are no packets" },
	[CAVEAT_UNREAD] = { "unread-file", "a file could not be read whole" },
	[CAVEAT_LOSS] = { "capture-loss", "the capture lost packets" },
	[CAVEAT_UNKNOWN_LOSS] = { "unknown-loss",
				  "the capture's loss is unknown" },
	[CAVEAT_GAP] = { "missing-packets", "packets may be missing" },
	[CAVEAT_FILTER] = { "filter", "the capture was filtered" },
};

const char *caveat_name(enum caveat caveat)
{
	return caveats[caveat].name;
}

const char *caveat_words(enum caveat caveat)
{
	return caveats[caveat].words;
}

static u32 port_caveats(const struct vantage *vantage)
{
	u32 found = 0;

	if (vantage_lost(vantage))
		found |= BIT(CAVEAT_LOSS);
	if (!counts_complete(&vantage->counts))
		found |= BIT(CAVEAT_UNKNOWN_LOSS);
	else if (vantage->counts.gap.to || vantage->port->stripped)
		found |= BIT(CAVEAT_GAP);
	if (vantage_is_filtered(vantage))
		found |= BIT(CAVEAT_FILTER);
	return found;
}

u32 summary_caveats(const struct summary *summary)
{
	u32 found = 0;

	if (!summary_packets(summary))
		found |= BIT(CAVEAT_NO_PACKETS);
	if (summary->unread)
		found |= BIT(CAVEAT_UNREAD);
	for (unsigned int i = 0; i < summary->vantages.count; i++)
		if (summary->vantages.at[i]->announced)
			found |= port_caveats(summary->vantages.at[i]);
	return found;
}

bool summary_loss_is_exact(const struct summary *summary)
{
	const struct vantages *all = &summary->vantages;

	for (unsigned int i = 0; i < all->count; i++)
		if (all->at[i]->announced && !vantage_loss_is_exact(all->at[i]))
			return false;
	return all->count && !summary->unread;
}
