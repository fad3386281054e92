// SPDX-License-Identifier: GPL-2.0
/* The port's counters, which the driver reads and clears as plain registers. */
#include "model.h"

#define SEND64(n) (SEND_COUNTER_ARRAY64 + 8 * (n))
#define RCV64(n) (RCV_COUNTER_ARRAY64 + 8 * (n))
#define RCV32(n) (RCV_COUNTER_ARRAY32 + 8 * (n))
#define FLIT 8
#define DATA_LANES 8

/* What a switch can raise: a total, and perhaps its part for lane 0. */
static const struct {
	const char *name;
	u32 total;
	u32 lane;
} raisable[] = {
	{ "xmit-wait", SEND64(SEND_WAIT_CNT), SEND64(SEND_WAIT_VL0_CNT) },
	{ "rcv-errors", DCC_ERR_PORTRCV_ERR_CNT },
	{ "rcv-remote-errors", DCC_ERR_RCVREMOTE_PHY_ERR_CNT },
	{ "rcv-overflows", RCV32(RCV_BUF_OVFL_CNT) },
	{ "fm-config-errors", DCC_ERR_FMCONFIG_ERR_CNT },
	{ "uncorrectable-errors", DCC_ERR_UNCORRECTABLE_CNT },
};

/* Lane 15's counter follows those of the data lanes. */
static void count(struct adapter *a, const struct packet *p, u32 total,
		  u32 lanes, u64 by)
{
	CSR(a, total) += by;
	CSR(a, lanes + 8 * MIN(PBC_VL(p->pbc), DATA_LANES)) += by;
}

void count_sent(struct adapter *a, const struct packet *p)
{
	count(a, p, DCC_PRF_PORT_XMIT_PKTS_CNT, SEND64(SEND_DATA_PKT_VL0_CNT),
	      1);
	count(a, p, DCC_PRF_PORT_XMIT_DATA_CNT, SEND64(SEND_DATA_VL0_CNT),
	      DIV_ROUND_UP(p->len, FLIT));
	CSR(a, DCC_PRF_PORT_XMIT_MULTICAST_CNT) += packet_is_multicast(p);
	CSR(a, SEND64(SEND_DATA_PKT_CNT))++;
	CSR(a, SEND64(SEND_DWORD_CNT)) += p->len / 4;
}

void count_received(struct adapter *a, const struct packet *p)
{
	count(a, p, DCC_PRF_PORT_RCV_PKTS_CNT, DCC_PRF_PORT_VL_RCV_PKTS_CNT, 1);
	count(a, p, DCC_PRF_PORT_RCV_DATA_CNT, DCC_PRF_PORT_VL_RCV_DATA_CNT,
	      DIV_ROUND_UP(p->len, FLIT));
	count(a, p, DCC_PRF_PORT_RCV_FECN_CNT, DCC_PRF_PORT_VL_RCV_FECN_CNT,
	      packet_is_marked(p, MARK_FECN));
	count(a, p, DCC_PRF_PORT_RCV_BECN_CNT, DCC_PRF_PORT_VL_RCV_BECN_CNT,
	      packet_is_marked(p, MARK_BECN));
	CSR(a, DCC_PRF_PORT_RCV_MULTICAST_PKT_CNT) += packet_is_multicast(p);
	CSR(a, RCV64(RCV_DATA_PKT_CNT))++;
	CSR(a, RCV64(RCV_DWORD_CNT)) += p->len / 4;

	CSR(a, DCC_ERR_PORTRCV_ERR_CNT) += !!p->errors;
	CSR(a, RCV32(RCV_ICRC_ERR_CNT)) += !!(p->errors & RHF_ICRC_ERROR);
	CSR(a, RCV32(RCV_LENGTH_ERR_CNT)) += !!(p->errors & RHF_LENGTH_ERROR);
}

/* Discards are counted by the driver, one for each egress error it clears. */
static void report_discard(struct adapter *a)
{
	if (!a->chip->discards || CSR(a, SEND_EGRESS_ERR_STATUS))
		return;
	a->chip->discards--;
	CSR(a, SEND_EGRESS_ERR_STATUS) =
		SEND_EGRESS_ERR_STATUS_TX_SDMA0_DISALLOWED_PACKET_ERR_SMASK;
	CSR(a, SEND_EGRESS_ERR_INFO) =
		SEND_EGRESS_ERR_INFO_TOO_LONG_IB_PACKET_ERR_SMASK;
	irq_raise(a, IRQ_EGRESS_ERROR);
}

static void clear_egress_error(struct adapter *a, u32 n, u64 value, u64 old)
{
	CSR(a, SEND_EGRESS_ERR_STATUS) &= ~value;
	report_discard(a);
}

const struct trigger counter_triggers[] = { { SEND_EGRESS_ERR_CLEAR, 8, 1,
					      clear_egress_error },
					    {} };

/* Returns false if there is no such counter. */
bool counter_raise(struct adapter *a, const char *name, u64 by)
{
	if (!strcmp(name, "xmit-discards")) {
		a->chip->discards += by;
		report_discard(a);
		return true;
	}
	for (u32 i = 0; i < ARRAY_SIZE(raisable); i++) {
		if (strcmp(name, raisable[i].name))
			continue;
		CSR(a, raisable[i].total) += by;
		if (raisable[i].lane)
			CSR(a, raisable[i].lane) += by;
		return true;
	}
	return false;
}
