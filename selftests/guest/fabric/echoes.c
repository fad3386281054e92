// SPDX-License-Identifier: GPL-2.0
/*
 *	echoes FROM TO STEP
 *
 * Ping the lab's other IPoIB interface with each of these sizes of IP
 * packet, and wait for each answer.
 */
#include <arpa/inet.h>
#include <err.h>
#include <netinet/ip_icmp.h>
#include <stdlib.h>
#include <unistd.h>

/* IP promises no delivery, so ask again. */
static void echo(int fd, const char *request, int size)
{
	char answer[sizeof(struct icmphdr)];

	for (int tries = 0; tries < 15; tries++)
		if (write(fd, request, size - sizeof(struct iphdr)) > 0 &&
		    read(fd, answer, sizeof(answer)) > 0)
			return;
	err(1, "%d bytes", size);
}

int main(int argc, char **argv)
{
	const struct sockaddr_in peer = { AF_INET,
					  0,
					  { inet_addr("10.0.0.2") } };
	const struct timeval patience = { 2 };
	static char request[IP_MAXPACKET] = { ICMP_ECHO };
	int fd = socket(AF_INET, SOCK_DGRAM, IPPROTO_ICMP);

	if (argc != 4)
		errx(2, "usage: echoes FROM TO STEP");
	if (fd < 0 || connect(fd, (const void *)&peer, sizeof(peer)) ||
	    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience,
		       sizeof(patience)))
		err(1, "ping socket");
	for (size_t i = sizeof(struct icmphdr); i < sizeof(request); i++)
		request[i] = rand();

	for (int n = atoi(argv[1]); n <= atoi(argv[2]); n += atoi(argv[3]))
		echo(fd, request, n);
	return 0;
}
