// SPDX-License-Identifier: GPL-2.0
/*
 * What crossed the cable. Each file is flushed before the guest can see the
 * packet's effects.
 *
 *   hfi1_N.erf    a record for each packet sent, or given a queue entry
 *   hfi1_N.paths  "FRAME PATH CONTEXT" for each record, and "- WHY CONTEXT"
 *                 for each packet that got no queue entry: suppressed or dropped
 *   cable.log     the packets that a rule hit, by the sender's frame number
 */
#include "model.h"

#include "qapi/error.h"

#define ERF_SNC 28
#define ERF_VARYING_LENGTH 0x04
#define ERF_RECEIVE_ERROR 0x10
#define ERF_HEADER 16
#define SNC_HEADER 16

enum direction { OUTBOUND, INBOUND };

static FILE *hits;
static u64 epoch_ns;

static FILE *create(const struct adapter *a, const char *name, Error **errp)
{
	g_autofree char *path = g_build_filename(a->wire, name, NULL);
	FILE *file = fopen(path, "we");

	if (!file)
		error_setg_file_open(errp, errno, path);
	return file;
}

bool wirelog_open(struct adapter *a, Error **errp)
{
	g_autofree char *erf = g_strdup_printf("hfi1_%u.erf", a->unit);
	g_autofree char *paths = g_strdup_printf("hfi1_%u.paths", a->unit);

	epoch_ns = g_get_real_time() * SCALE_US;
	hits = hits ?: create(a, "cable.log", errp);
	a->erf = hits ? create(a, erf, errp) : NULL;
	a->paths = a->erf ? create(a, paths, errp) : NULL;
	/* A record is one write, so that a reader never sees part of one. */
	return a->paths && !setvbuf(a->erf, NULL, _IONBF, 0);
}

/* A log with a hole would give wrong verdicts. */
static void flush(FILE *file)
{
	if (fflush(file) || ferror(file))
		error_setg_errno(&error_fatal, errno, "writing the wire log");
}

/* The low bit stays clear, or a file could start with gzip's magic number. */
static u64 erf_time(void)
{
	u64 ns = epoch_ns + qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
	u64 fraction =
		(ns % NANOSECONDS_PER_SECOND << 32) / NANOSECONDS_PER_SECOND;

	return ns / NANOSECONDS_PER_SECOND << 32 | (fraction & ~1ULL);
}

static void record(struct adapter *a, const struct packet *p,
		   enum direction direction, u64 word, const char *path, u32 n)
{
	static u8 bytes[ERF_HEADER + SNC_HEADER + SEND_MAX];
	bool error = direction == INBOUND && word & RHF_ERRORS;
	u32 padded = ROUND_UP(p->len, 8);

	stq_le_p(bytes, erf_time());
	bytes[8] = ERF_SNC;
	bytes[9] = ERF_VARYING_LENGTH | (error ? ERF_RECEIVE_ERROR : 0);
	stw_be_p(bytes + 10, ERF_HEADER + SNC_HEADER + padded);
	stw_be_p(bytes + 14, SNC_HEADER + p->len);
	bytes[ERF_HEADER] = 1; /* the port */
	bytes[ERF_HEADER + 1] = direction;
	stq_le_p(bytes + ERF_HEADER + 8, word);
	memcpy(bytes + ERF_HEADER + SNC_HEADER, p->data, padded);

	fwrite(bytes, ERF_HEADER + SNC_HEADER + padded, 1, a->erf);
	flush(a->erf);
	fprintf(a->paths, "%" PRIu64 " %s %u\n", ++a->frames, path, n);
	flush(a->paths);
}

void wirelog_sent(struct adapter *a, const struct packet *p, const char *path,
		  u32 n)
{
	record(a, p, OUTBOUND, p->pbc, path, n);
}

void wirelog_received(struct adapter *a, const struct packet *p, u64 rhf,
		      const char *path, u32 n)
{
	record(a, p, INBOUND, rhf, path, n);
}

void wirelog_no_entry(struct adapter *a, const char *why, u32 n)
{
	fprintf(a->paths, "- %s %u\n", why, n);
	flush(a->paths);
}

void wirelog_hit(struct adapter *a, const struct packet *p, const char *action)
{
	fprintf(hits, "%s from=%u frame=%" PRIu64, action, a->unit, a->frames);
	fprintf(hits, " opcode=0x%02x qp=0x%x psn=%u\n", packet_opcode(p),
		packet_qp(p), packet_psn(p));
	flush(hits);
}
