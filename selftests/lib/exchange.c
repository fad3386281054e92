// SPDX-License-Identifier: GPL-2.0
/*
 * Verbs traffic between hfi1_0 and hfi1_1, the same in both directions. It is
 * one process, since starting a program is what takes time in a guest.
 *
 *	exchange [OPTION...] TRANSPORT-OPERATION:FROM[-TO[/STEP]]...
 *
 * TRANSPORT is rc, uc, ud or multicast; OPERATION is send, write or read; and
 * the numbers are the sizes of the messages.
 *
 * -n N		send each size N times
 * -p N		gather each message from N pieces, which each cross a page
 * -m N		the path's MTU: 1 is 256 bytes, and 6, the default, is 8 KiB
 * -g N		address the peer by its GID N
 * -f FILE	map the buffers from FILE
 * -t N		RC's timeout is 4 us times two to this power
 * -u N		only hfi1_N sends
 * -e FAULT	the other end's QP is "gone", has the smallest "mtu", has another
 *		"rkey", or has a receive queue that is "empty" or "short" of room
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <infiniband/verbs.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGE 4096
#define AREA (2 << 20) /* an end sends from one, and receives into the next */
#define MAX_PIECES 96
#define QKEY 0x1234
#define GROUP_LID 0xc123
#define GROUP_QP 0xffffff
#define REMOTE_ACCESS (IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE)

/* For calls that return an error number, and for those that return NULL. */
#define TRY(call) ((errno = (call)) ? err(1, "%s", #call) : (void)0)
#define GET(call) ((call) ?: (err(1, "%s", #call), NULL))

struct end {
	struct end *peer;
	struct ibv_pd *pd;
	struct ibv_mr *mr;
	struct ibv_cq *cq;
	struct ibv_qp *qp;
	struct ibv_ah *ah;
	struct ibv_ah_attr address; /* by which the peer reaches this end */
};

struct job {
	enum ibv_qp_type type;
	enum ibv_wr_opcode opcode;
	bool multicast;
	unsigned int from, to, step;
};

static const union ibv_gid group = { .raw = { 0xff, 0x12, [15] = 1 } };
static int repeats = 1, pieces = 1, mtu = 6, gid = -1;
static int timeout = 19; /* two seconds: a guest can stall */
static const struct end *sender;
static const char *fault = "";

static bool has_fault(const struct end *end, const char *name)
{
	return end != sender && !strcmp(fault, name);
}

static void open_end(struct end *end, const char *name, void *memory)
{
	struct ibv_device **device = GET(ibv_get_device_list(NULL));
	struct ibv_context *context;
	struct ibv_port_attr port;

	while (*device && strcmp(ibv_get_device_name(*device), name))
		device++;
	if (!*device)
		errx(1, "there is no %s", name);
	context = GET(ibv_open_device(*device));
	end->pd = GET(ibv_alloc_pd(context));
	end->cq = GET(ibv_create_cq(context, 1024, NULL, NULL, 0));
	end->mr = GET(ibv_reg_mr(end->pd, memory, 2 * AREA,
				 IBV_ACCESS_LOCAL_WRITE | REMOTE_ACCESS));
	TRY(ibv_query_port(context, 1, &port));
	end->address = (struct ibv_ah_attr){
		.grh = { .sgid_index = gid < 0 ? 0 : gid, .hop_limit = 1 },
		.dlid = port.lid,
		.is_global = gid >= 0,
		.port_num = 1,
	};
	if (gid >= 0)
		TRY(ibv_query_gid(context, 1, gid, &end->address.grh.dgid));
}

static void create_qp(struct end *end, const struct job *job)
{
	struct ibv_qp_init_attr init = {
		.send_cq = end->cq,
		.recv_cq = end->cq,
		.cap = { 4, 64, MAX_PIECES, 1 },
		.qp_type = job->type,
		.sq_sig_all = 1,
	};
	struct ibv_qp_attr attr = {
		.qp_state = IBV_QPS_INIT,
		.qkey = QKEY,
		.qp_access_flags = REMOTE_ACCESS,
		.port_num = 1,
	};
	int mask = job->type == IBV_QPT_UD ? IBV_QP_QKEY : IBV_QP_ACCESS_FLAGS;

	end->qp = GET(ibv_create_qp(end->pd, &init));
	TRY(ibv_modify_qp(end->qp, &attr,
			  mask | IBV_QP_STATE | IBV_QP_PKEY_INDEX |
				  IBV_QP_PORT));
}

static void connect_qp(struct end *end, const struct job *job)
{
	int receive = IBV_QP_STATE, send = IBV_QP_STATE | IBV_QP_SQ_PSN;
	struct ibv_qp_attr attr = {
		.qp_state = IBV_QPS_RTR,
		.path_mtu = has_fault(end, "mtu") ? IBV_MTU_256 : mtu,
		.dest_qp_num = end->peer->qp->qp_num,
		.ah_attr = end->peer->address,
		.max_rd_atomic = 4,
		.max_dest_rd_atomic = 4,
		.min_rnr_timer = 12,
		.timeout = timeout,
		.retry_cnt = 7,
		.rnr_retry = *fault ? 3 : 7, /* 7 is for ever */
	};

	if (has_fault(end, "gone"))
		return;
	if (job->multicast) {
		attr.ah_attr.grh.dgid = group;
		attr.ah_attr.dlid = GROUP_LID;
		attr.ah_attr.is_global = 1;
	}
	if (job->type == IBV_QPT_UD)
		end->ah = GET(ibv_create_ah(end->pd, &attr.ah_attr));
	else
		receive |= IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
			   IBV_QP_RQ_PSN;
	if (job->type == IBV_QPT_RC) {
		receive |= IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
		send |= IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
			IBV_QP_MAX_QP_RD_ATOMIC;
	}
	TRY(ibv_modify_qp(end->qp, &attr, receive));
	attr.qp_state = IBV_QPS_RTS;
	TRY(ibv_modify_qp(end->qp, &attr, send));
}

static uintptr_t area(const struct end *end, bool receiving)
{
	return (uintptr_t)end->mr->addr + receiving * AREA;
}

/*
 * A UC send has to fill its buffer, or the stock driver later drops a reference
 * twice. The queue may be full of buffers for packets that the cable lost.
 */
static void post_receive(const struct end *end, unsigned int size)
{
	unsigned int len = end->qp->qp_type == IBV_QPT_UC ? size : AREA;
	struct ibv_sge sge = { area(end, true), len, end->mr->lkey };
	struct ibv_recv_wr wr = { .sg_list = &sge, .num_sge = 1 }, *bad;

	if (has_fault(end, "short"))
		sge.length = size / 2;
	if (!has_fault(end, "empty"))
		ibv_post_recv(end->qp, &wr, &bad);
}

/* Whole pages stay aligned, as TID RDMA needs. Other sizes start anywhere. */
static void scatter(struct ibv_sge *sge, uintptr_t at, unsigned int size,
		    uint32_t key)
{
	for (int i = 0; i < pieces; i++) {
		unsigned int len = (size + i) / pieces;
		unsigned int before = pieces > 1 ? len / 2 : size * 7;

		at = (at + PAGE) / PAGE * PAGE + PAGE - before % PAGE;
		sge[i] = (struct ibv_sge){ at, len, key };
		at += len;
	}
}

static void post_send(const struct end *end, const struct job *job,
		      unsigned int size)
{
	bool reading = job->opcode == IBV_WR_RDMA_READ;
	struct ibv_sge sge[MAX_PIECES];
	struct ibv_send_wr *bad, wr = {
		.wr_id = 1,
		.sg_list = sge,
		.num_sge = pieces,
		.opcode = job->opcode,
		.wr.rdma = { area(end->peer, !reading), end->peer->mr->rkey },
	};

	scatter(sge, area(end, reading), size, end->mr->lkey);
	wr.wr.rdma.rkey += has_fault(end->peer, "rkey");
	if (job->type == IBV_QPT_UD) {
		wr.wr.ud.ah = end->ah;
		wr.wr.ud.remote_qpn = job->multicast ? GROUP_QP :
						       end->peer->qp->qp_num;
		wr.wr.ud.remote_qkey = QKEY;
	}
	TRY(ibv_post_send(end->qp, &wr, &bad));
}

static void await_send(const struct end *end)
{
	struct ibv_wc wc = {};

	while (!wc.wr_id)
		if (!ibv_poll_cq(end->cq, 1, &wc))
			usleep(200);
	if (wc.status)
		errx(1, "%s", ibv_wc_status_str(wc.status));
}

/* The ends take turns to go first, so that each also answers as it sends. */
static void exchange(struct end *ends, const struct job *job, unsigned int size)
{
	if (job->opcode == IBV_WR_SEND)
		for (int i = 0; i < 2; i++)
			post_receive(&ends[i], size);
	if (sender) {
		post_send(sender, job, size);
		await_send(sender);
		return;
	}
	for (int i = 0; i < 2; i++)
		post_send(&ends[(size + i) % 2], job, size);
	for (int i = 0; i < 2; i++)
		await_send(&ends[i]);
}

static void run(struct end *ends, const struct job *job)
{
	for (int i = 0; i < 2; i++)
		create_qp(&ends[i], job);
	for (int i = 0; i < 2; i++)
		connect_qp(&ends[i], job);
	for (unsigned int size = job->from; size <= job->to; size += job->step)
		for (int i = 0; i < repeats; i++)
			exchange(ends, job, size);
	for (int i = 0; i < 2; i++)
		TRY(ibv_destroy_qp(ends[i].qp));
}

static struct job parse_job(const char *text)
{
	struct job job = { IBV_QPT_UD, IBV_WR_SEND, .step = 1 };
	char transport[16], operation[16];

	if (sscanf(text, "%15[a-z]-%15[a-z]:%u-%u/%u", transport, operation,
		   &job.from, &job.to, &job.step) < 3)
		errx(2, "not a job: %s", text);
	job.to = job.to ?: job.from;
	job.multicast = !strcmp(transport, "multicast");
	if (!strcmp(transport, "rc"))
		job.type = IBV_QPT_RC;
	if (!strcmp(transport, "uc"))
		job.type = IBV_QPT_UC;
	if (!strcmp(operation, "write"))
		job.opcode = IBV_WR_RDMA_WRITE;
	if (!strcmp(operation, "read"))
		job.opcode = IBV_WR_RDMA_READ;
	return job;
}

static char *map_buffers(const char *file)
{
	uint64_t *words = mmap(NULL, 4 * AREA, PROT_READ | PROT_WRITE,
			       file ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS,
			       file ? open(file, O_RDWR) : -1, 0);
	uint64_t state = 1;

	if (words == MAP_FAILED)
		err(1, "mapping the buffers");
	for (size_t i = 0; i < 4 * AREA / sizeof(*words); i++) {
		state = state * 6364136223846793005 + 1442695040888963407;
		words[i] = state ^ state >> 32;
	}
	return (char *)words;
}

int main(int argc, char **argv)
{
	struct end ends[2] = { { &ends[1] }, { &ends[0] } };
	const char *file = NULL;
	char *memory;
	int opt;

	while ((opt = getopt(argc, argv, "n:p:m:g:f:t:u:e:")) != -1) {
		if (opt == 'n')
			repeats = atoi(optarg);
		else if (opt == 'p')
			pieces = atoi(optarg);
		else if (opt == 'm')
			mtu = atoi(optarg);
		else if (opt == 'g')
			gid = atoi(optarg);
		else if (opt == 'f')
			file = optarg;
		else if (opt == 't')
			timeout = atoi(optarg);
		else if (opt == 'u')
			sender = &ends[atoi(optarg) & 1];
		else if (opt == 'e')
			fault = optarg;
		else
			return 2;
	}
	if (pieces < 1 || pieces > MAX_PIECES)
		errx(2, "a message has 1 to %d pieces", MAX_PIECES);

	memory = map_buffers(file);
	open_end(&ends[0], "hfi1_0", memory);
	open_end(&ends[1], "hfi1_1", memory + 2 * AREA);
	for (int i = optind; i < argc; i++) {
		struct job job = parse_job(argv[i]);

		run(ends, &job);
	}
	return 0;
}
