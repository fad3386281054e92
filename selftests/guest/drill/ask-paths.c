// SPDX-License-Identifier: GPL-2.0
/*
 * usage: ask-paths COUNT
 *
 * From hfi1_1, ask the SA for the path to a port that is not there, as fast as
 * can be. No program of the fabric's own asks fast enough in a guest.
 */
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <rdma/ib_user_mad.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define MAD_LEN 256
#define MANAGEMENT_PKEY_INDEX 1

int main(int argc, char **argv)
{
	struct ib_user_mad_reg_req2 agent = { .qpn = 1 };
	struct {
		struct ib_user_mad_hdr header;
		unsigned char mad[MAD_LEN];
	} query = {
		.header = { .qpn = htonl(1),
			    .qkey = htonl(0x80010000),
			    .lid = htons(1),
			    .pkey_index = MANAGEMENT_PKEY_INDEX },
		/* Get(PathRecord), by its two GIDs. */
		.mad = { 1, 3, 2, 1, [17] = 0x35, [55] = 0x0c },
	};
	int fd;

	if (argc != 2 || !getenv("OPASNC_LAB"))
		errx(2, "usage, in the lab alone: ask-paths COUNT");
	fd = open("/dev/infiniband/umad1", O_RDWR);
	if (fd < 0 || ioctl(fd, IB_USER_MAD_REGISTER_AGENT2, &agent))
		err(1, "umad1");
	query.header.id = agent.id;
	inet_pton(AF_INET6, "fe80::dead", query.mad + 64);
	inet_pton(AF_INET6, "fe80::11:7501:100:2", query.mad + 80);
	for (int tid = atoi(argv[1]); tid; tid--) {
		memcpy(query.mad + 12, &tid, sizeof(tid));
		if (write(fd, &query, sizeof(query)) < 0)
			err(1, "write");
	}
	return 0;
}
