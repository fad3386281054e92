// SPDX-License-Identifier: GPL-2.0
/*
 * A two-rank MPI job. For each SIZE,COUNT,TAG, rank 0 sends COUNT messages with
 * rising tags, and rank 1 checks them and answers with one more.
 *
 *	talk SIZE,COUNT,TAG...
 *	talk /PREFIX	read those from the pipes PREFIX.0 and PREFIX.1, and add a
 *			line to PREFIX.done at the start and after each
 */
#include <err.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int rank;

static void pass(int from, char *data, int size, int tag)
{
	if (rank == from) {
		for (int i = 0; i < size; i++)
			data[i] = (char)(i % 251 + tag);
		MPI_Send(data, size, MPI_BYTE, !rank, tag, MPI_COMM_WORLD);
		return;
	}
	MPI_Recv(data, size, MPI_BYTE, from, tag, MPI_COMM_WORLD,
		 MPI_STATUS_IGNORE);
	for (int i = 0; i < size; i++)
		if (data[i] != (char)(i % 251 + tag))
			errx(1, "message %d is wrong at byte %d", tag, i);
}

static void exchange(const char *order)
{
	int size, count, tag;
	char *data;

	if (sscanf(order, "%d,%d,%d", &size, &count, &tag) != 3)
		errx(2, "%s: not SIZE,COUNT,TAG", order);
	data = malloc(size + 1);
	while (count--)
		pass(0, data, size, tag++);
	pass(1, data, size, tag);
	free(data);
}

static void serve(const char *prefix)
{
	char path[4096], order[64];
	FILE *orders, *done;

	snprintf(path, sizeof(path), "%s.%d", prefix, rank);
	orders = fopen(path, "r+");
	snprintf(path, sizeof(path), "%s.done", prefix);
	done = fopen(path, "a");
	if (!orders || !done)
		err(1, "%s", prefix);
	for (;;) {
		fprintf(done, "%d\n", getpid());
		fflush(done);
		if (!fgets(order, sizeof(order), orders) || *order == '\n')
			break;
		exchange(order);
	}
}

int main(int argc, char **argv)
{
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	for (int i = 1; i < argc; i++) {
		if (*argv[i] == '/')
			serve(argv[i]);
		else
			exchange(argv[i]);
	}
	return MPI_Finalize();
}
