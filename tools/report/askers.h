/* SPDX-License-Identifier: GPL-2.0 */
/* Who asks a manager for what, and how often. */
#ifndef REPORT_ASKERS_H
#define REPORT_ASKERS_H

#include "report/findings.h"
#include "stream/per_port.h"

struct askers {
	struct findings *findings;
	struct per_port rates;
	struct table shares; /* of the requests in a burst */
	struct table rows; /* by the asker, and what it asks for */
	u64 left_out; /* requests for which there was no row */
	struct asker_row **sorted;
};

void askers_init(struct askers *all, struct findings *findings);
void askers_free(struct askers *all);

/* Take a management request. */
void askers_request(struct askers *all, struct packet_info *pi);
void askers_judge(struct askers *all);
void askers_sort(struct askers *all);

void askers_screen(struct text *out, const struct askers *all);
void askers_json(struct text *out, const struct askers *all);

#endif /* REPORT_ASKERS_H */
