// SPDX-License-Identifier: GPL-2.0
/* The link, and the firmware of the 8051 processor that trains it. */
#include "model.h"

#define GUID(unit) (0x0011750101000001ULL + (unit))
#define FIRMWARE_READY 0xa0
#define COMMAND_SUCCESS 2
#define RSA_START 2
#define RSA_DONE 2

/*
 * A link that comes up before ib_core knows the device crashes the kernel, so
 * training waits for the end of both probes. A driver without SDMA gives no
 * sign of that, and gets a long time instead. After a link has gone down, the
 * drivers need a moment to thaw their chips.
 */
#define TRAIN_AFTER_PROBE_MS 50
#define TRAIN_DURING_PROBE_MS 20000
#define RETRAIN_MS 1000

enum physical_state {
	POLLING = 0x20,
	VERIFYING = 0x46,
	LINK_UP = 0x50,
	OFFLINE = 0x90,
};

enum logical_state { DOWN = 1, INIT = 2 };

enum command { SET_STATE = 3, SEND_IDLE = 4, READ_IDLE = 6 };

enum message {
	IDLE_ARRIVED = BIT(2),
	VERIFY_ABILITIES = BIT(6),
	LINK_ACHIEVED = BIT(7),
	LINK_LOST = BIT(8),
};

/* The host's stores are ignored: they would overwrite the active widths. */
static const u32 configuration[0x18] = {
	[0x06] = 0xf, /* transmit lanes */
	[0x09] = 0x4408, /* active and enabled widths */
	[0x0c] = 0xf0000, /* receive lanes */
	[0x0e] = 0x011b0000, /* firmware 1.27 */
	[0x10] = 0x108803, /* the peer's buffers and CRC sizes */
	[0x11] = 0x20008, /* the peer's rate and widths */
	[0x14] = 0x5000000, /* link quality */
};

static QEMUTimer *training;

static u32 state(const struct adapter *a)
{
	return FIELD_OF(CSR(a, DC_DC8051_STS_CUR_STATE),
			DC_DC8051_STS_CUR_STATE_PORT);
}

static void set_state(struct adapter *a, u32 physical)
{
	u64 *config = &CSR(a, DCC_CFG_PORT_CONFIG);

	CSR(a, DC_DC8051_STS_CUR_STATE) =
		FIRMWARE_READY << DC_DC8051_STS_CUR_STATE_FIRMWARE_SHIFT |
		physical;
	*config = deposit64(*config, DCC_CFG_PORT_CONFIG_LINK_STATE_SHIFT, 3,
			    physical == LINK_UP ? INIT : DOWN);
	a->chip->wants_link = false;
}

bool link_is_up(const struct adapter *a)
{
	return state(a) == LINK_UP;
}

static void tell_host(struct adapter *a, enum message message)
{
	CSR(a, DC_DC8051_DBG_ERR_INFO_SET_BY_8051) |= message;
	CSR(a, DC_DC8051_ERR_FLG) |= DC_DC8051_ERR_FLG_SET_BY_8051_SMASK;
	irq_raise(a, IRQ_FIRMWARE);
}

static void advance_both(u32 physical, enum message message)
{
	for (u32 unit = 0; unit < ADAPTERS; unit++) {
		set_state(adapters[unit], physical);
		tell_host(adapters[unit], message);
	}
}

static void train(void *unused)
{
	if (state(adapters[0]) == POLLING && state(adapters[1]) == POLLING)
		advance_both(VERIFYING, VERIFY_ABILITIES);
}

static void train_after(const struct adapter *a, u32 ms)
{
	if (!a->chip->registered || !a->peer->chip->registered)
		ms = TRAIN_DURING_PROBE_MS;
	if (!training)
		training = timer_new_ms(QEMU_CLOCK_VIRTUAL, train, NULL);
	timer_mod(training, qemu_clock_get_ms(QEMU_CLOCK_VIRTUAL) + ms);
}

void link_registered(struct adapter *a)
{
	if (a->chip->registered)
		return;
	a->chip->registered = true;
	train_after(a, TRAIN_AFTER_PROBE_MS);
}

static void leave_link(struct adapter *a, u32 physical)
{
	set_state(a, physical);
	if (state(a->peer) != VERIFYING && state(a->peer) != LINK_UP)
		return;
	set_state(a->peer, OFFLINE);
	tell_host(a->peer, LINK_LOST);
}

static void request_state(struct adapter *a, u32 physical)
{
	if (physical != LINK_UP) {
		leave_link(a, physical);
		if (physical == POLLING)
			train_after(a, RETRAIN_MS);
	} else if (state(a) == VERIFYING) {
		a->chip->wants_link = true;
		if (a->peer->chip->wants_link)
			advance_both(LINK_UP, LINK_ACHIEVED);
	}
}

static u64 run_command(struct adapter *a, enum command type, u64 data)
{
	switch (type) {
	case SET_STATE:
		request_state(a, data & 0xff);
		break;
	case SEND_IDLE:
		a->peer->chip->idle_message = data;
		tell_host(a->peer, IDLE_ARRIVED);
		break;
	case READ_IDLE:
		return a->chip->idle_message;
	}
	return 0;
}

static void command_written(struct adapter *a, u32 n, u64 value, u64 old)
{
	u64 reply;

	CSR(a, DC_DC8051_CFG_HOST_CMD_1) = 0;
	if (!(value & DC_DC8051_CFG_HOST_CMD_0_REQ_NEW_SMASK))
		return;

	reply = run_command(a,
			    FIELD_OF(value, DC_DC8051_CFG_HOST_CMD_0_REQ_TYPE),
			    FIELD_OF(value, DC_DC8051_CFG_HOST_CMD_0_REQ_DATA));
	CSR(a, DC_DC8051_CFG_HOST_CMD_1) =
		reply << DC_DC8051_CFG_HOST_CMD_1_RSP_DATA_SHIFT |
		COMMAND_SUCCESS << DC_DC8051_CFG_HOST_CMD_1_RETURN_CODE_SHIFT |
		DC_DC8051_CFG_HOST_CMD_1_COMPLETED_SMASK;
}

static void read_configuration(struct adapter *a, u32 n, u64 value, u64 old)
{
	u32 at = FIELD_OF(value, DC_DC8051_CFG_RAM_ACCESS_CTRL_ADDRESS) / 8 * 2;
	u64 pair = 0;

	if (at < ARRAY_SIZE(configuration))
		pair = (u64)configuration[at + 1] << 32 | configuration[at];
	CSR(a, DC_DC8051_CFG_RAM_ACCESS_RD_DATA) = pair;
}

static void clear_flags(struct adapter *a, u32 n, u64 value, u64 old)
{
	CSR(a, DC_DC8051_ERR_FLG) &= ~value;
}

/* Any firmware's signature is good. */
static void check_signature(struct adapter *a, u32 n, u64 value, u64 old)
{
	CSR(a, MISC_CFG_FW_CTRL) = deposit64(CSR(a, MISC_CFG_FW_CTRL),
					     MISC_CFG_FW_CTRL_RSA_STATUS_SHIFT,
					     2,
					     value == RSA_START ? RSA_DONE : 0);
}

const struct trigger link_triggers[] = {
	{ DC_DC8051_CFG_HOST_CMD_0, 8, 1, command_written },
	{ DC_DC8051_CFG_RAM_ACCESS_CTRL, 8, 1, read_configuration },
	{ DC_DC8051_ERR_CLR, 8, 1, clear_flags },
	{ MISC_CFG_RSA_CMD, 8, 1, check_signature },
	{}
};

void link_reset(struct adapter *a)
{
	CSR(a, DC_DC8051_CFG_LOCAL_GUID) = GUID(a->unit);
	CSR(a, DC_DC8051_STS_REMOTE_GUID) = GUID(a->peer->unit);
	CSR(a, DC_DC8051_STS_REMOTE_PORT_NO) = 1;
	CSR(a, DC_DC8051_CFG_RAM_ACCESS_STATUS) =
		DC_DC8051_CFG_RAM_ACCESS_STATUS_ACCESS_COMPLETED_SMASK;
	leave_link(a, OFFLINE);
}
