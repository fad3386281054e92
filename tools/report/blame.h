/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a storage request's time went in the fabric or in the server. */
#ifndef REPORT_BLAME_H
#define REPORT_BLAME_H

#include "report/findings.h"

/* Each ends a finding's sentence with the request's id, and adds the verdict. */
void blame_delay(struct text *t, const struct findings *findings,
		 const struct exchange *exchange, u64 until);
void blame_retry(struct text *t, const struct packet_info *pi);
void blame_error(struct text *t, const struct packet_info *pi);

/* Why an open request's reply may have passed unread. */
enum doubt storage_doubt(const struct storage *storage,
			 const struct exchange *exchange);

#endif /* REPORT_BLAME_H */
