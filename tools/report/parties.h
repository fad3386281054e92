/* SPDX-License-Identifier: GPL-2.0 */
/* How findings speak of jobs, ranks and processes. */
#ifndef REPORT_PARTIES_H
#define REPORT_PARTIES_H

#include "report/jobs.h"

struct phrase {
	char text[sizeof(struct label) + 48];
};

/* "job 4711: ", or nothing. */
struct phrase job_prefix(u32 job);

/* "rank 3 (pid 812) on cn043", "cn043 context 4" or "cn043". */
struct phrase party_name(const struct jobs *jobs, const struct party *party,
			 u64 time);

/* "by 13:31:05.990", or "before the capture began". */
struct phrase moment_name(struct moment moment);

/* A claim about @party, seen in @coverage at @moment. */
struct claim party_claim(enum finding_kind kind, const struct party *party,
			 const struct coverage *coverage, struct moment moment);

/* findings_note(), for a finding about @protocol and @operation. */
#define jobs_note(jobs, claim, protocol, operation, ...)                       \
	({                                                                     \
		struct evidence *_new = findings_add((jobs)->findings, claim); \
		if (_new) {                                                    \
			evidence_describe(_new, __VA_ARGS__);                  \
			evidence_about(_new, protocol, operation);             \
		}                                                              \
	})

/* For qsort(), of u32s. */
int rising(const void *a, const void *b);

/* Sort @ranks, and drop repeats. Returns how many are left. */
u32 ranks_sort(u32 *ranks, u32 count);

/* Add "rank 3", "ranks 2 and 3" or "ranks 0-63, 96-127", and no more than a few. */
void text_ranks(struct text *t, const u32 *ranks, u32 count);

/* Add @party's node and its ranks, or the one rank; and say which in @party. */
void text_culprit(struct text *t, const struct jobs *jobs, struct party *party,
		  u64 time);

#endif /* REPORT_PARTIES_H */
