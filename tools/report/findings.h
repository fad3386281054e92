/* SPDX-License-Identifier: GPL-2.0 */
/* What went wrong, with repeats folded; and what the report cannot tell. */
#ifndef REPORT_FINDINGS_H
#define REPORT_FINDINGS_H

#include "base/text.h"
#include "report/coverage.h"
#include "track/knowledge.h"

/* Worst first. */
enum finding_kind {
	FINDING_PORT_DOWN,
	FINDING_LOST,
	FINDING_PORT_INIT,
	FINDING_SILENT_PEER,
	FINDING_RETRY_EXCEEDED,
	FINDING_UNMATCHED_SEND,
	FINDING_STALLED,
	FINDING_RECEIVE_ERROR,
	FINDING_REFUSED,
	FINDING_REQUEST_FLOOD,
	FINDING_UNANSWERED,
	FINDING_ERROR_REPLY,
	FINDING_SLOW_REPLY,
	FINDING_STRAGGLER,
	FINDING_RECEIVER_OVERFLOW,
	FINDING_NAK,
	FINDING_TRAP,
	FINDING_MAD_STATUS,
	FINDING_RETRANSMISSION,
	FINDING_RNR,
	FINDING_RETRIED,
	FINDING_PORT_COUNTER,
	FINDING_CONGESTION,
	NR_FINDING_KINDS
};

/* The job and rank that a finding is about; see whose_packet(). */
struct whose {
	u32 job; /* or 0 */
	u32 rank;
	bool has_rank;
};

/**
 * struct claim - one occurrence of a finding
 * @kind: its kind
 * @doubt: why it may not be so
 * @lids: of the packets; both 0 if it is about a port
 * @qp: their destination, or 0 if that is not part of the finding
 * @what: anything else that tells this finding from others
 * @port: where it was seen
 * @inbound: the packet arrived there
 * @frame_ref: the frame that shows it, or 0
 * @time: when
 * @amount: of a counter: by how much it rose
 * @delay: how long it took. The longest is the one that the words tell of.
 * @witness: if it rests on a packet's absence: from which capture
 * @watched: and for how long
 * @whose: the job and rank, where they are known
 */
struct claim {
	enum finding_kind kind;
	enum doubt doubt;
	struct lids lids;
	u32 qp;
	u64 what;
	const struct port *port;
	bool inbound;
	u64 frame_ref;
	u64 time;
	u64 amount;
	u64 delay;
	const struct coverage *witness;
	struct period watched;
	struct whose whose;
};

/*
 * A finding as one end of the link saw it. With both ends in a capture, the end
 * that saw more speaks for both, so that nothing counts twice.
 */
struct evidence {
	char *text;
	char *protocol; /* NULL if it is about no one protocol */
	char *operation; /* the same */
	const struct port *port; /* NULL if several */
	u64 count;
	u64 amount;
	u64 delay;
	struct period when;
	const struct coverage *witness; /* NULL if several */
	struct period watched;
	struct whose whose; /* what all of its claims agree on */
	u64 *frame_refs;
	u32 nr_frames;
};

struct finding {
	struct table_entry entry;
	enum finding_kind kind;
	enum doubt doubt;
	struct lids lids;
	u32 qp;
	struct evidence by_end[2]; /* once sorted, the first is the one to show */
};

static inline struct whose whose_packet(const struct packet_info *pi)
{
	const struct owner *owner = pi->owner;

	return (struct whose){ pi->job, owner ? owner->rank : 0,
			       owner && owner->has_rank };
}

/* A claim that this very packet proves. */
static inline struct claim packet_claim(const struct packet_info *pi,
					enum finding_kind kind, u64 what)
{
	return (struct claim){
		.kind = kind,
		.lids = pi->lids,
		.what = what,
		.port = pi->port,
		.inbound = pi->inbound,
		.frame_ref = pi->frame_ref,
		.time = pi->time,
		.whose = whose_packet(pi),
	};
}

struct findings {
	const struct knowledge *knowledge;
	struct coverages *coverages;
	struct table table;
	u32 of_kind[NR_FINDING_KINDS][2];
	u32 nr_frames;
	struct finding **sorted; /* the doubtful ones last */
	u32 nr_certain;
	bool running; /* the report is read at intervals */
	bool counts_only; /* nobody reads the words or the frames */
	bool early; /* what is still open is being judged, and will be again */
	struct table counted; /* the claims that were made so */
};

/* NULL in a pass that is only for the clocks, whose words nobody reads. */
static inline const struct names *findings_names(const struct findings *all)
{
	return all->knowledge ? &all->knowledge->names : NULL;
}

/* What to call the holder of @lid in the words for @claim. */
#define host_of(all, claim, lid) \
	(host_label(findings_names(all), lid, (claim)->time).text)

void findings_init(struct findings *all, const struct knowledge *knowledge,
		   struct coverages *coverages);
void findings_free(struct findings *all);

/* Begin again with none. Pointers to evidence are void from then on. */
void findings_forget(struct findings *all);

/* Returns evidence if it is new, or has a longer delay, and has to be described. */
struct evidence *findings_add(struct findings *all, const struct claim *claim);
__printf(2, 3) void evidence_describe(struct evidence *evidence,
				      const char *format, ...);

/* The same, with @words, which are freed. */
void evidence_take_words(struct evidence *evidence, struct text *words);

/* Say what the finding is about, as in "NFS" and "READ". Either may be NULL. */
void evidence_about(struct evidence *evidence, const char *protocol,
		    const char *operation);

/* The words are only worked out for the first of a finding's claims. */
#define findings_note(all, claim, ...)                                  \
	({                                                              \
		struct evidence *_evidence = findings_add(all, claim);  \
		_evidence ? evidence_describe(_evidence, __VA_ARGS__) : \
			    (void)0;                                    \
	})

void findings_sort(struct findings *all, const struct coverages *coverages);

/* How many of its frames, once sorted, from @first on, lie in one file. */
u32 evidence_same_file(const struct evidence *evidence, u32 first);

/* An ERF time as local time of day, to the millisecond. */
void text_time(struct text *text, u64 time);

const char *finding_kind_name(enum finding_kind kind);
const char *doubt_name(enum doubt doubt);
const char *doubt_words(enum doubt doubt);

#endif /* REPORT_FINDINGS_H */
