// SPDX-License-Identifier: GPL-2.0
/* The generic netlink family. <linux/opasnc.h> is its manual. */
#include <linux/module.h>
#include <linux/pid_namespace.h>
#include <net/genetlink.h>
#include <opasnc/version.h>

#include "capture.h"
#include "compat.h"
#include "driver.h"
#include "netlink.h"

#define LAYOUT_LEN (OPASNC_NR_OFFSETS * sizeof(u32))

static struct genl_family opasnc_family;

static int check_privilege(const struct sk_buff *request,
			   struct netlink_ext_ack *extack)
{
	if (netlink_capable(request, CAP_NET_RAW))
		return 0;
	NL_SET_ERR_MSG(extack, "this needs CAP_NET_RAW");
	return -EPERM;
}

/* Close a message whose attributes all fitted, or take it back. */
static int message_end(struct sk_buff *skb, void *header, bool overflowed)
{
	if (overflowed) {
		genlmsg_cancel(skb, header);
		return -EMSGSIZE;
	}
	genlmsg_end(skb, header);
	return 0;
}

static bool put_problem(struct sk_buff *skb, const char *text)
{
	return text && *text && nla_put_string(skb, OPASNC_A_PROBLEM, text);
}

static bool put_adapter(struct sk_buff *skb,
			const struct opasnc_adapter *adapter, u32 id)
{
	return nla_put_u32(skb, OPASNC_A_ID, id) ||
	       nla_put_string(skb, OPASNC_A_NAME,
			      opasnc_adapter_name(adapter)) ||
	       nla_put_string(skb, OPASNC_A_BUS, opasnc_adapter_bus(adapter));
}

static bool put_process(struct sk_buff *skb, pid_t pid, const char *comm)
{
	return pid && (nla_put_u32(skb, OPASNC_A_PID, pid) ||
		       nla_put_string(skb, OPASNC_A_COMM, comm));
}

static int get_driver(struct sk_buff *request, struct genl_info *info)
{
	struct sk_buff *skb;
	void *header;
	bool full;
	int err;

	err = check_privilege(request, info->extack);
	if (err)
		return err;
	skb = genlmsg_new(GENLMSG_DEFAULT_SIZE, GFP_KERNEL);
	if (!skb)
		return -ENOMEM;
	err = mutex_lock_killable(&opasnc_lock);
	if (err)
		goto free_reply;

	header = genlmsg_put_reply(skb, info, &opasnc_family, 0,
				   OPASNC_CMD_GET_DRIVER);
	full = !header ||
	       nla_put_string(skb, OPASNC_A_VERSION, OPASNC_VERSION) ||
	       nla_put(skb, OPASNC_A_LAYOUT, LAYOUT_LEN,
		       opasnc_driver_layout()) ||
	       put_problem(skb, opasnc_driver_problem());
	mutex_unlock(&opasnc_lock);
	err = message_end(skb, header, full);
	if (err)
		goto free_reply;
	return genlmsg_reply(skb, info);

free_reply:
	nlmsg_free(skb);
	return err;
}

/* Offsets choose which kernel memory is read, so this is as /dev/mem is. */
static int set_layout(struct sk_buff *request, struct genl_info *info)
{
	const struct nlattr *layout = info->attrs[OPASNC_A_LAYOUT];
	int err;

	err = check_privilege(request, info->extack);
	if (err)
		return err;
	if (!netlink_capable(request, CAP_SYS_RAWIO)) {
		NL_SET_ERR_MSG(info->extack, "that needs CAP_SYS_RAWIO");
		return -EPERM;
	}
	if (opasnc_locked_down()) {
		NL_SET_ERR_MSG(info->extack, "the kernel is locked down");
		return -EPERM;
	}
	if (!layout || nla_len(layout) != LAYOUT_LEN) {
		NL_SET_BAD_ATTR(info->extack, layout);
		NL_SET_ERR_MSG(info->extack,
			       "the layout is missing or has the wrong length");
		return -EINVAL;
	}

	if (mutex_lock_killable(&opasnc_lock))
		return -EINTR;
	err = opasnc_driver_set_layout(nla_data(layout), info->extack);
	mutex_unlock(&opasnc_lock);
	return err;
}

/*
 * A dump walks objects in order of id, and each one's items in order of number.
 * It resumes at the first that did not fit, so no change repeats or hides one.
 */
#define dump_id(cb) ((cb)->args[0])
#define dump_item(cb) ((cb)->args[1])

static bool dump_seek(struct netlink_callback *cb, u32 id)
{
	if (id > dump_id(cb)) {
		dump_id(cb) = id;
		dump_item(cb) = 0;
	}
	return id == dump_id(cb);
}

static void *dump_header(struct sk_buff *skb, const struct netlink_callback *cb,
			 enum opasnc_cmd cmd)
{
	return genlmsg_put(skb, NETLINK_CB(cb->skb).portid, cb->nlh->nlmsg_seq,
			   &opasnc_family, NLM_F_MULTI, cmd);
}

static int dump_adapter(struct sk_buff *skb, struct netlink_callback *cb,
			const struct opasnc_adapter *adapter)
{
	struct opasnc_path_counts paths;
	void *header;
	bool full;

	if (dump_item(cb))
		return 0;
	opasnc_adapter_paths(adapter, &paths);
	header = dump_header(skb, cb, OPASNC_CMD_GET_ADAPTER);
	full = !header || put_adapter(skb, adapter, adapter->id) ||
	       put_problem(skb, adapter->problem.text) ||
	       nla_put_64bit(skb, OPASNC_A_PATHS, sizeof(paths), &paths,
			     OPASNC_A_PAD);
	dump_item(cb) = !full;
	return message_end(skb, header, full);
}

static bool put_context_owner(struct sk_buff *skb,
			      const struct opasnc_adapter *adapter, u32 number)
{
	struct opasnc_owner owner = { .number = number };

	return !opasnc_driver_context_owner(adapter, &owner) &&
	       owner.number == number &&
	       put_process(skb, owner.pid, owner.name);
}

static int dump_contexts(struct sk_buff *skb, struct netlink_callback *cb,
			 const struct opasnc_adapter *adapter)
{
	opasnc_driver_find_contexts();
	for (;;) {
		int number = opasnc_driver_next_context(adapter, dump_item(cb));
		void *header;
		bool full;

		if (number < 0)
			return 0;
		header = dump_header(skb, cb, OPASNC_CMD_GET_CONTEXT);
		full = !header || put_adapter(skb, adapter, number) ||
		       put_context_owner(skb, adapter, number);
		if (message_end(skb, header, full))
			return -EMSGSIZE;
		dump_item(cb) = number + 1;
	}
}

static int dump_taps(struct sk_buff *skb, struct netlink_callback *cb,
		     const struct opasnc_capture *capture)
{
	for (; dump_item(cb) < capture->nr_taps; dump_item(cb)++) {
		const struct opasnc_tap *tap = &capture->taps[dump_item(cb)];
		void *header = dump_header(skb, cb, OPASNC_CMD_GET_CAPTURE);
		struct opasnc_counts counts;
		bool full;

		opasnc_tap_counts(tap, &counts);
		full = !header || put_adapter(skb, tap->adapter, capture->id) ||
		       put_process(skb, pid_vnr(capture->pid), capture->comm) ||
		       nla_put_u64_64bit(skb, OPASNC_A_RING_BYTES,
					 opasnc_ring_bytes(&capture->ring),
					 OPASNC_A_PAD) ||
		       nla_put_64bit(skb, OPASNC_A_COUNTS, sizeof(counts),
				     &counts, OPASNC_A_PAD);
		if (message_end(skb, header, full))
			return -EMSGSIZE;
	}
	return 0;
}

static void dump_locked(struct sk_buff *skb, struct netlink_callback *cb)
{
	const struct genlmsghdr *request = nlmsg_data(cb->nlh);
	const struct opasnc_adapter *adapter;
	const struct opasnc_capture *capture;

	if (request->cmd == OPASNC_CMD_GET_CAPTURE) {
		list_for_each_entry(capture, &opasnc_captures, node)
			if (pid_vnr(capture->pid) &&
			    dump_seek(cb, capture->id) &&
			    dump_taps(skb, cb, capture))
				return;
		return;
	}
	hlist_for_each_entry(adapter, &opasnc_adapters, node) {
		if (!dump_seek(cb, adapter->id))
			continue;
		if (request->cmd == OPASNC_CMD_GET_ADAPTER ?
			    dump_adapter(skb, cb, adapter) :
			    dump_contexts(skb, cb, adapter))
			return;
	}
}

/* A refusal from dump() itself would look like an empty list to libnl. */
static int dump_start(struct netlink_callback *cb)
{
	return check_privilege(cb->skb, NULL);
}

static int dump(struct sk_buff *skb, struct netlink_callback *cb)
{
	if (mutex_lock_killable(&opasnc_lock))
		return -EINTR;
	dump_locked(skb, cb);
	mutex_unlock(&opasnc_lock);
	return skb->len;
}

static const struct nla_policy opasnc_policy[OPASNC_NR_ATTRS] = {
	[OPASNC_A_LAYOUT] = { .type = NLA_BINARY, .len = LAYOUT_LEN },
};

static const struct genl_ops opasnc_ops[] = {
	{ .cmd = OPASNC_CMD_GET_DRIVER, .doit = get_driver },
	{ .cmd = OPASNC_CMD_SET_LAYOUT, .doit = set_layout },
	{ .cmd = OPASNC_CMD_GET_ADAPTER, .start = dump_start, .dumpit = dump },
	{ .cmd = OPASNC_CMD_GET_CAPTURE, .start = dump_start, .dumpit = dump },
	{ .cmd = OPASNC_CMD_GET_CONTEXT, .start = dump_start, .dumpit = dump },
};

/* Parallel, so that a wait for opasnc_lock holds up no other family. */
static struct genl_family opasnc_family __ro_after_init = {
	.name = OPASNC_GENL_NAME,
	.version = OPASNC_GENL_VERSION,
	.maxattr = OPASNC_NR_ATTRS - 1,
#ifdef HAVE_GENL_FAMILY_POLICY
	.policy = opasnc_policy,
#endif
	.netnsok = true,
	.parallel_ops = true,
	.module = THIS_MODULE,
	.ops = opasnc_ops,
	.n_ops = ARRAY_SIZE(opasnc_ops),
};

int __init opasnc_netlink_init(void)
{
	return genl_register_family(&opasnc_family);
}

void opasnc_netlink_exit(void)
{
	genl_unregister_family(&opasnc_family);
}
