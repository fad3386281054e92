// SPDX-License-Identifier: GPL-2.0
/*
 * usage: feed_ether INTERFACE SIZE COUNT
 *
 * Send COUNT Ethernet frames of SIZE bytes, of a type that nothing receives.
 */
#include <linux/if_packet.h>
#include <net/if.h>
#include <sys/socket.h>

#include "bursts.h"

static int fd, size;

static void burst(void)
{
	static const unsigned char frame[16384] = { 2, [12] = 0x88, 0xb5 };

	for (int i = 0; i < BURST; i++)
		if (send(fd, frame, size, 0) < 0)
			err(1, "cannot send");
}

int main(int argc, char **argv)
{
	struct sockaddr_ll to = { .sll_family = AF_PACKET };

	if (argc != 4)
		errx(2, "usage: feed_ether INTERFACE SIZE COUNT");
	fd = socket(AF_PACKET, SOCK_RAW, 0);
	to.sll_ifindex = if_nametoindex(argv[1]);
	if (bind(fd, (struct sockaddr *)&to, sizeof(to)))
		err(1, "%s", argv[1]);
	size = atoi(argv[2]);
	time_bursts(burst, atoi(argv[3]));
	return 0;
}
