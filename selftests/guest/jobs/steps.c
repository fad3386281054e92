// SPDX-License-Identifier: GPL-2.0
/*
 * An MPI job of four or more ranks, which does well or badly as it is told.
 *
 *	steps PREFIX
 *
 * Rank N reads the names of steps from the pipe PREFIX.N. It adds its rank and
 * pid to PREFIX.done at the start and after each step. The last rank is the one
 * that misbehaves.
 */
#include <err.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define LARGE 300000
#define FLOOD 1300

static char out[LARGE], in[LARGE];
static int rank, last;

static void allreduce(MPI_Comm comm)
{
	MPI_Allreduce(out, in, 128, MPI_INT, MPI_SUM, comm);
}

static void ring(int size, int tag)
{
	MPI_Sendrecv(out, size, MPI_BYTE, (rank + 1) % (last + 1), tag, in,
		     size, MPI_BYTE, (rank + last) % (last + 1), tag, WORLD,
		     MPI_STATUS_IGNORE);
}

/* A message of each kind that the libraries have, and another communicator. */
static void work(void)
{
	static const int sizes[] = { 4, 1000, 12000, 40000, LARGE };
	MPI_Comm reversed;

	for (int i = 0; i < 5; i++) {
		ring(sizes[i], 100 + i);
		allreduce(WORLD);
	}
	MPI_Bcast(out, 64, MPI_BYTE, 0, WORLD);
	MPI_Comm_split(WORLD, 0, last - rank, &reversed);
	allreduce(reversed);
	MPI_Comm_free(&reversed);
	MPI_Barrier(WORLD);
}

static void compute(int rounds, int microseconds)
{
	while (rounds--) {
		usleep(microseconds);
		allreduce(WORLD);
	}
}

/* Rank 0 is still asking for an acknowledgment when all go off to compute. */
static void apart(void)
{
	if (rank == 1) {
		usleep(100000);
		MPI_Send(out, 8, MPI_BYTE, 0, 7, WORLD);
	} else if (!rank) {
		MPI_Send(out, 8, MPI_BYTE, last, 7, WORLD);
		MPI_Recv(in, 8, MPI_BYTE, 1, 7, WORLD, MPI_STATUS_IGNORE);
	}
	usleep(rank == last ? 2900000 : 2500000);
	if (rank == last)
		MPI_Recv(in, 8, MPI_BYTE, 0, 7, WORLD, MPI_STATUS_IGNORE);
	MPI_Barrier(WORLD);
}

/* Together they send more than the last rank's queue holds. */
static void flood(void)
{
	MPI_Request requests[FLOOD];

	if (rank < 2) {
		for (int i = 0; i < FLOOD; i++)
			MPI_Isend(out, 8, MPI_BYTE, last, 9, WORLD,
				  &requests[i]);
		MPI_Waitall(FLOOD, requests, MPI_STATUSES_IGNORE);
	}
	for (int i = 0; rank == last && i < 2 * FLOOD; i++)
		MPI_Recv(in, 8, MPI_BYTE, MPI_ANY_SOURCE, 9, WORLD,
			 MPI_STATUS_IGNORE);
	MPI_Barrier(WORLD);
}

static void deadlock(void)
{
	if (!rank)
		MPI_Send(out, LARGE, MPI_BYTE, last, 41, WORLD);
	if (rank == last)
		MPI_Recv(in, LARGE, MPI_BYTE, 0, 42, WORLD, MPI_STATUS_IGNORE);
	allreduce(WORLD);
}

static void step(const char *name)
{
	if (!strcmp(name, "work"))
		work();
	else if (!strcmp(name, "even"))
		compute(3, 1000000);
	else if (!strcmp(name, "apart"))
		apart();
	else if (!strcmp(name, "late"))
		compute(3, rank == last ? 1000000 : 0);
	else if (!strcmp(name, "once"))
		compute(1, 0);
	else if (!strcmp(name, "flood"))
		flood();
	else if (!strcmp(name, "deadlock"))
		deadlock();
	else
		errx(2, "cannot do %s", name);
}

int main(int argc, char **argv)
{
	char path[4096], name[16];
	FILE *orders, *done;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(WORLD, &rank);
	MPI_Comm_size(WORLD, &last);
	last--;
	snprintf(path, sizeof(path), "%s.%d", argv[1], rank);
	orders = fopen(path, "r+");
	snprintf(path, sizeof(path), "%s.done", argv[1]);
	done = fopen(path, "a");
	if (!orders || !done)
		err(1, "%s", argv[1]);
	for (;;) {
		fprintf(done, "%d %d\n", rank, getpid());
		fflush(done);
		if (fscanf(orders, "%15s", name) != 1 || !strcmp(name, "end"))
			return MPI_Finalize();
		step(name);
	}
}
