// SPDX-License-Identifier: GPL-2.0
/*
 * usage: feed_verbs ud|uc SIZE COUNT [lost|apart]
 *
 * Send COUNT packets, each SIZE bytes on the wire, from hfi1_0 to hfi1_1, and
 * fail unless all arrive, or with "lost", unless all leave. Neither transport
 * has acknowledgements. The driver sends UD by SDMA, and UC by PIO up to its
 * piothreshold. With "apart" another processor receives, so it has to wait, and
 * the times that it prints mean nothing.
 */
#include <stdbool.h>
#include <string.h>
#include <unistd.h>
#include <infiniband/verbs.h>

#include "bursts.h"

#define QKEY 0x1234
#define MTU_8192 6
#define GRH_LEN 40
#define UC_OVERHEAD (8 + 12 + 4)
#define UD_OVERHEAD (UC_OVERHEAD + 8)

struct end {
	struct ibv_pd *pd;
	struct ibv_cq *cq;
	struct ibv_qp *qp;
	struct ibv_sge sge;
	struct ibv_port_attr port;
};

static struct ibv_send_wr sends[BURST];
static struct end from, to;
static bool lost;
static int naps;

#define MUST(call) ((call) ?: (err(1, #call), NULL))

static void end_open(struct end *end, const char *name, enum ibv_qp_type type,
		     size_t len)
{
	struct ibv_device **device = MUST(ibv_get_device_list(NULL));
	struct ibv_qp_init_attr init = { .cap = { BURST, BURST, 1, 1 },
					 .qp_type = type };
	void *buffer = MUST(aligned_alloc(4096, 16384));
	struct ibv_context *context;
	struct ibv_mr *mr;

	while (strcmp(ibv_get_device_name(MUST(*device)), name))
		device++;
	context = MUST(ibv_open_device(*device));
	if (ibv_query_port(context, 1, &end->port))
		err(1, "%s", name);
	memset(buffer, 0x5a, len);
	end->pd = MUST(ibv_alloc_pd(context));
	mr = MUST(ibv_reg_mr(end->pd, buffer, len, IBV_ACCESS_LOCAL_WRITE));
	end->sge = (struct ibv_sge){ (uintptr_t)buffer, len, mr->lkey };
	end->cq = MUST(ibv_create_cq(context, BURST, NULL, NULL, 0));
	init.send_cq = end->cq;
	init.recv_cq = end->cq;
	/* The number picks the SDMA engine, which must not differ by run. */
	do
		end->qp = MUST(ibv_create_qp(end->pd, &init));
	while (end->qp->qp_num % 32);
}

static struct ibv_ah_attr address_of(const struct end *end)
{
	return (struct ibv_ah_attr){ .dlid = end->port.lid, .port_num = 1 };
}

static void end_connect(struct end *end, const struct end *peer)
{
	const int common = IBV_QP_PKEY_INDEX | IBV_QP_PORT;
	const int ud[] = { common | IBV_QP_QKEY, 0, IBV_QP_SQ_PSN };
	const int uc[] = { common | IBV_QP_ACCESS_FLAGS,
			   IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
				   IBV_QP_RQ_PSN,
			   IBV_QP_SQ_PSN };
	const int *masks = end->qp->qp_type == IBV_QPT_UD ? ud : uc;
	struct ibv_qp_attr attr = {
		.port_num = 1,
		.qkey = QKEY,
		.path_mtu = MTU_8192,
		.dest_qp_num = peer->qp->qp_num,
		.ah_attr = address_of(peer),
	};

	for (int step = 0; step < 3; step++) {
		attr.qp_state = IBV_QPS_INIT + step;
		if (ibv_modify_qp(end->qp, &attr, masks[step] | IBV_QP_STATE))
			err(1, "cannot connect");
	}
}

/* The kernel's threads have mostly finished before this one runs again. */
static void complete(struct end *end)
{
	struct ibv_wc wc[BURST];

	for (int count = BURST; count;) {
		int got = ibv_poll_cq(end->cq, count, wc);

		if (got < 0 || naps > 1000)
			errx(1, "a packet has gone missing");
		for (int i = 0; i < got; i++)
			if (wc[i].status)
				errx(1, "%s", ibv_wc_status_str(wc[i].status));
		count -= got;
		if (count && ++naps)
			usleep(1000);
	}
}

static void burst(void)
{
	struct ibv_recv_wr wr = { .sg_list = &to.sge, .num_sge = 1 }, *bad_wr;
	struct ibv_send_wr *bad_send;

	for (int i = 0; i < BURST && !lost; i++)
		if (ibv_post_recv(to.qp, &wr, &bad_wr))
			err(1, "cannot receive");
	if (ibv_post_send(from.qp, sends, &bad_send))
		err(1, "cannot send");
	complete(&from);
	if (!lost)
		complete(&to);
}

static void prepare_sends(void)
{
	struct ibv_ah_attr address = address_of(&to);
	struct ibv_ah *ah = MUST(ibv_create_ah(from.pd, &address));

	for (int i = 0; i < BURST; i++)
		sends[i] = (struct ibv_send_wr){
			.next = i + 1 < BURST ? &sends[i + 1] : NULL,
			.sg_list = &from.sge,
			.num_sge = 1,
			.opcode = IBV_WR_SEND,
			.send_flags = IBV_SEND_SIGNALED,
			.wr.ud = { ah, to.qp->qp_num, QKEY },
		};
}

int main(int argc, char **argv)
{
	enum ibv_qp_type type;
	size_t len;

	if (argc < 4 || atoi(argv[3]) % BURST)
		errx(2, "usage: feed_verbs ud|uc SIZE COUNT [lost|apart]");
	type = strcmp(argv[1], "ud") ? IBV_QPT_UC : IBV_QPT_UD;
	len = atoi(argv[2]) - (type == IBV_QPT_UD ? UD_OVERHEAD : UC_OVERHEAD);

	end_open(&from, "hfi1_0", type, len);
	/* Room to spare in a UC buffer makes the stock driver warn. */
	end_open(&to, "hfi1_1", type, len + (type == IBV_QPT_UD) * GRH_LEN);
	end_connect(&from, &to);
	end_connect(&to, &from);
	prepare_sends();
	lost = argc > 4 && !strcmp(argv[4], "lost");
	time_bursts(burst, atoi(argv[3]));
	if ((argc == 4 || lost) && naps > atoi(argv[3]) / BURST / 4)
		errx(1, "too many bursts had to wait: %d", naps);
	return 0;
}
