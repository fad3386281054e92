// SPDX-License-Identifier: GPL-2.0
/* Names for management data. */
#include "decode/value_names.h"

/* clang-format off */
const struct value_names cm_message_names = {
	NAME_LIST(
		{ 0, "REQ" }, { 1, "REP" }, { 2, "other" })
};

const struct value_names cm_reject_names = {
	NAME_LIST(
		{ 1, "no QP" }, { 2, "no EEC" }, { 3, "no resources" },
		{ 4, "timeout" }, { 5, "unsupported request" },
		{ 6, "invalid communication id" },
		{ 7, "invalid communication instance" },
		{ 8, "invalid service id" }, { 9, "invalid transport type" },
		{ 10, "stale connection" }, { 11, "RDC does not exist" },
		{ 12, "invalid GID" }, { 13, "invalid LID" },
		{ 14, "invalid SL" }, { 15, "invalid traffic class" },
		{ 16, "invalid hop limit" }, { 17, "invalid packet rate" },
		{ 18, "invalid alternate GID" },
		{ 19, "invalid alternate LID" }, { 20, "invalid alternate SL" },
		{ 21, "invalid alternate traffic class" },
		{ 22, "invalid alternate hop limit" },
		{ 23, "invalid alternate packet rate" },
		{ 24, "port and CM redirect" }, { 25, "port redirect" },
		{ 26, "invalid MTU" },
		{ 27, "insufficient responder resources" },
		{ 28, "consumer reject" }, { 29, "invalid RNR retry count" },
		{ 30, "duplicate local communication id" },
		{ 31, "invalid class version" }, { 32, "invalid flow label" },
		{ 33, "invalid alternate flow label" },
		{ 35, "vendor option not supported" })
};

const struct value_names sidr_status_names = {
	NAME_LIST(
		{ 0, "success" }, { 1, "unsupported service" },
		{ 2, "rejected" }, { 3, "no QP" }, { 4, "redirect" },
		{ 5, "unsupported version" })
};

const struct value_names mtu_names = {
	NAME_LIST(
		{ 1, "256 bytes" }, { 2, "512 bytes" }, { 3, "1024 bytes" },
		{ 4, "2048 bytes" }, { 5, "4096 bytes" }, { 6, "8192 bytes" },
		{ 7, "10240 bytes" })
};

const struct value_names notice_type_names = {
	NAME_LIST(
		{ 0, "fatal" }, { 1, "urgent" }, { 2, "security" },
		{ 3, "subnet management" }, { 4, "info" })
};

const struct value_names trap_names = {
	NAME_LIST(
		{ 64, "GID in service" }, { 65, "GID out of service" },
		{ 66, "multicast group added" },
		{ 67, "multicast group deleted" }, { 128, "link state change" },
		{ 129, "link integrity" }, { 130, "buffer overrun" },
		{ 131, "flow watchdog" }, { 144, "capability change" },
		{ 145, "system GUID change" }, { 256, "bad M_Key" },
		{ 257, "bad P_Key" }, { 258, "bad Q_Key" },
		{ 259, "switch bad P_Key" }, { 2048, "link width change" },
		{ 2049, "cost matrix change" })
};

const struct value_names node_type_names = {
	NAME_LIST(
		{ 1, "HFI" }, { 2, "switch" })
};

const struct value_names init_reason_names = {
	NAME_LIST(
		{ 0, "none" }, { 1, "link up" }, { 2, "flapping" },
		{ 8, "outside policy" }, { 9, "quarantined" },
		{ 10, "insufficient capability" })
};

const struct value_names down_reason_names = {
	NAME_LIST(
		{ 0, "none" }, { 2, "bad packet length" },
		{ 3, "packet too long" }, { 4, "packet too short" },
		{ 5, "bad SLID" }, { 6, "bad DLID" }, { 7, "bad L2" },
		{ 8, "bad SC" }, { 10, "bad mid tail" },
		{ 12, "preempt error" }, { 13, "preempt VL15" },
		{ 14, "bad VL marker" }, { 17, "bad head distance" },
		{ 18, "bad tail distance" }, { 19, "bad control distance" },
		{ 20, "bad credit ack" }, { 21, "unsupported VL marker" },
		{ 22, "bad preempt" }, { 23, "bad control flit" },
		{ 24, "multicast limit exceeded" },
		{ 32, "excessive buffer overrun" }, { 33, "unknown" },
		{ 35, "reboot" }, { 36, "neighbor unknown" },
		{ 39, "FM bounce" }, { 40, "speed policy" },
		{ 41, "width policy" }, { 49, "disconnected" },
		{ 50, "local media not installed" }, { 51, "not installed" },
		{ 52, "chassis config" }, { 54, "end to end not installed" },
		{ 56, "power policy" }, { 57, "link speed policy" },
		{ 58, "link width policy" }, { 60, "switch management" },
		{ 61, "SMA disabled" }, { 63, "transient" })
};

const struct value_names offline_reason_names = {
	NAME_LIST(
		{ 0, "none" }, { 1, "disconnected" },
		{ 2, "local media not installed" }, { 3, "not installed" },
		{ 4, "chassis config" }, { 6, "end to end not installed" },
		{ 8, "power policy" }, { 9, "link speed policy" },
		{ 10, "link width policy" }, { 12, "switch management" },
		{ 13, "SMA disabled" }, { 15, "transient" })
};

const struct value_names speed_names = { NAME_LIST({ 1, "12.5G" }, { 2, "25G" }) };

const struct value_names width_names = {
	NAME_LIST(
		{ 1, "1X" }, { 2, "2X" }, { 4, "3X" }, { 8, "4X" })
};

const struct value_names physical_state_names = {
	NAME_LIST(
		{ 0, "no change" }, { 2, "Polling" }, { 3, "Disabled" },
		{ 4, "Training" }, { 5, "LinkUp" }, { 6, "LinkErrorRecovery" },
		{ 7, "PhyTest" }, { 9, "Offline" }, { 11, "Test" })
};

const struct value_names port_state_names = {
	NAME_LIST(
		{ 0, "no change" }, { 1, "Down" }, { 2, "Init" },
		{ 3, "Armed" }, { 4, "Active" })
};

const struct value_names sm_state_names = {
	NAME_LIST(
		{ 0, "inactive" }, { 1, "discovering" }, { 2, "standby" },
		{ 3, "master" })
};

const struct value_names join_state_names = {
	NAME_LIST(
		{ 1, "full member" }, { 2, "non-member" },
		{ 4, "send-only non-member" }, { 8, "send-only full member" })
};

/* clang-format on */
