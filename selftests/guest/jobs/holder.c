// SPDX-License-Identifier: GPL-2.0
/*
 * holder COUNT: connect COUNT QPs on hfi1_1 to one on LID 1 that is not there,
 * and print the last one's number. For each SIGUSR1, send one packet from it.
 */
#include <err.h>
#include <infiniband/verbs.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FIRST_PEER 0x70000

static struct ibv_context *open_adapter(const char *name)
{
	for (struct ibv_device **at = ibv_get_device_list(NULL); at && *at;
	     at++)
		if (!strcmp(ibv_get_device_name(*at), name))
			return ibv_open_device(*at);
	errx(1, "there is no %s", name);
}

static struct ibv_qp *connect_qp(struct ibv_pd *pd, struct ibv_cq *cq, int peer)
{
	struct ibv_qp_init_attr init = {
		.send_cq = cq,
		.recv_cq = cq,
		.cap = { .max_send_wr = 4,
			 .max_send_sge = 1,
			 .max_recv_sge = 1 },
		.qp_type = IBV_QPT_UC,
	};
	struct ibv_qp_attr attr = {
		.qp_state = IBV_QPS_INIT,
		.port_num = 1,
		.path_mtu = IBV_MTU_1024,
		.dest_qp_num = peer,
		.ah_attr = { .dlid = 1, .port_num = 1 },
	};
	struct ibv_qp *qp = ibv_create_qp(pd, &init);

	if (!qp || ibv_modify_qp(qp, &attr,
				 IBV_QP_STATE | IBV_QP_PKEY_INDEX |
					 IBV_QP_PORT | IBV_QP_ACCESS_FLAGS))
		err(1, "making a QP");
	attr.qp_state = IBV_QPS_RTR;
	if (ibv_modify_qp(qp, &attr,
			  IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU |
				  IBV_QP_DEST_QPN | IBV_QP_RQ_PSN))
		err(1, "connecting a QP");
	return qp;
}

int main(int argc, char **argv)
{
	struct ibv_context *context = open_adapter("hfi1_1");
	struct ibv_cq *cq = ibv_create_cq(context, 16, NULL, NULL, 0);
	struct ibv_qp_attr ready = { .qp_state = IBV_QPS_RTS };
	struct ibv_send_wr send = { .opcode = IBV_WR_SEND }, *bad;
	struct ibv_pd *pd = ibv_alloc_pd(context);
	struct ibv_qp *qp = NULL;
	sigset_t wanted;
	int got;

	sigemptyset(&wanted);
	sigaddset(&wanted, SIGUSR1);
	sigprocmask(SIG_BLOCK, &wanted, NULL);
	for (int i = 0; argc == 2 && i < atoi(argv[1]); i++)
		qp = connect_qp(pd, cq, FIRST_PEER + i);
	if (!qp || ibv_modify_qp(qp, &ready, IBV_QP_STATE | IBV_QP_SQ_PSN))
		errx(1, "no QP is ready");
	printf("0x%x\n", qp->qp_num);
	fflush(stdout);
	while (!sigwait(&wanted, &got) && !ibv_post_send(qp, &send, &bad))
		;
	return 1;
}
