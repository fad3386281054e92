/* SPDX-License-Identifier: GPL-2.0 */
/* Jobs' packets: which library a context speaks, and MPI's ranks and tags. */
#ifndef TRACK_MPI_H
#define TRACK_MPI_H

#include "track/learnt_field.h"
#include "track/protocol.h"

/* Open MPI's tags for its blocking collectives, less their sign. */
enum collective {
	MPI_ALLGATHER = 10,
	MPI_ALLREDUCE = 12,
	MPI_ALLTOALL = 13,
	MPI_BARRIER = 16,
	MPI_SCATTERV = 26,
};

/* It takes every packet of PSM2 and OPX, and fills in pi->user. */
extern const struct protocol protocol_mpi;
extern const struct learnt_field mpi_fields[];

void dialects_init(struct table *dialects);

/* As in "Allreduce", or NULL if the tag is not a collective's. */
const char *collective_name(s32 tag);

/* Add "Allreduce" or "tag 41", and the communicator unless it is the world. */
void text_envelope(struct text *t, const struct envelope *envelope);

/**
 * struct psm2_caller - what a PSM2 connect packet says of its sender
 * @context: its own
 * @index: what packets to it must carry as their sender
 * @pid: in a request its own, and in a reply that of the requester
 */
struct psm2_caller {
	u32 context;
	u32 index;
	u32 pid;
};

/* False if the payload was not kept. */
bool psm2_caller(struct packet_info *pi, struct psm2_caller *caller);

#endif /* TRACK_MPI_H */
