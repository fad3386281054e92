// SPDX-License-Identifier: GPL-2.0
/*
 *	vnic LID
 *
 * Do what an Ethernet manager would: give that port a virtual Ethernet
 * interface. Its broadcasts go to the lab's other port.
 */
#include <endian.h>
#include <err.h>
#include <fcntl.h>
#include <rdma/ib_user_mad.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define CLASS_EMA 0x34
#define OPA_VERSION 0x80
#define METHOD_SET 2
#define VESWPORT_INFO 0x11
#define QP1_QKEY 0x80010000
#define FULL_MEMBER_INDEX 2
#define FORWARDING 3

/* Where the members of a request lie. */
enum {
	STATUS = 4,
	ATTRIBUTE = 16,
	OUI = 37,
	SWITCH_ID = 42,
	PKEY = 54,
	MULTICAST_LID = 60,
	MTU = 188,
	MAC = 200,
	STATE = 206,
	SOURCE_LID = 220,
};

static struct {
	struct ib_user_mad_hdr to;
	uint8_t mad[2048];
} request = { .mad = { OPA_VERSION, CLASS_EMA, OPA_VERSION, METHOD_SET } };

static void put(int at, int len, uint64_t value)
{
	for (; len--; value >>= 8)
		request.mad[at + len] = value;
}

int main(int argc, char **argv)
{
	struct ib_user_mad_reg_req2 agent = { .qpn = 1 };
	int fd = open("/dev/infiniband/umad0", O_RDWR);
	uint64_t lid = argc == 2 ? atoi(argv[1]) : 0;

	if (lid != 1 && lid != 2)
		errx(2, "usage: vnic 1|2");
	if (fd < 0 || ioctl(fd, IB_USER_MAD_REGISTER_AGENT2, &agent))
		err(1, "umad0");

	request.to = (struct ib_user_mad_hdr){
		.id = agent.id,
		.timeout_ms = 20000,
		.qpn = htobe32(1),
		.qkey = htobe32(QP1_QKEY),
		.lid = htobe16(lid),
		.pkey_index = FULL_MEMBER_INDEX,
	};
	put(ATTRIBUTE, 2, VESWPORT_INFO);
	put(OUI, 3, 0x00066a);
	put(SWITCH_ID, 2, 1);
	put(PKEY, 2, 0x8001);
	put(MULTICAST_LID, 4, 3 - lid);
	put(MTU, 2, 9000);
	/* A local address holds its port's LID. */
	put(MAC, 6, 0x020000000000 | lid << 16);
	put(STATE, 1, FORWARDING);
	put(SOURCE_LID, 4, lid);

	if (write(fd, &request, sizeof(request)) < 0 ||
	    read(fd, &request, sizeof(request)) < 0)
		err(1, "umad0");
	if (request.to.status || request.mad[STATUS] || request.mad[STATUS + 1])
		errx(1, "the port did not accept it");
	return 0;
}
