/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The findings about jobs, which jobs.c feeds. A @channel is NULL for a packet
 * that names no sender. Each *_judge() can be called again later.
 */
#ifndef REPORT_JOB_FAULTS_H
#define REPORT_JOB_FAULTS_H

#include "report/parties.h"

/* A process or a node that does not answer. @from may be NULL. */
struct silence *silence_create(struct jobs *jobs);
void silence_packet(struct silence *s, struct packet_info *pi,
		    struct process *to, struct job_channel *channel,
		    const struct process *from);
void silence_judge(struct silence *s);
void silence_free(struct silence *s);

/* A send that waits for its receive. It takes inbound offers and grants. */
struct offers *offers_create(struct jobs *jobs);
void offers_packet(struct offers *o, struct packet_info *pi,
		   struct job_channel *channel);
void offers_judge(struct offers *o);
void offers_free(struct offers *o);

/* A node that comes last to collectives. It takes their inbound messages. */
struct stragglers *stragglers_create(struct jobs *jobs);
void stragglers_message(struct stragglers *s, struct packet_info *pi,
			const struct job_channel *channel);
void stragglers_judge(struct stragglers *s);
bool stragglers_are_crowded(const struct stragglers *s);
void stragglers_free(struct stragglers *s);

/* What arrived before @time may be missing from some capture. */
void stragglers_disturb(struct stragglers *s, u64 time);

#endif /* REPORT_JOB_FAULTS_H */
