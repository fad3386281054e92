// SPDX-License-Identifier: GPL-2.0
#include "base/address.h"
#include "live/rdma.h"

/* The kernel fits each part of a list to the buffer, so this bounds a step. */
#define PART_SIZE 8192

struct mnl_socket *rdma_ask(enum rdma_nldev_command command,
			    const struct adapter *adapter)
{
	struct mnl_socket *sock = mnl_socket_open2(NETLINK_RDMA, SOCK_CLOEXEC);
	char buf[64] __attribute__((aligned(NLMSG_ALIGNTO)));
	struct nlmsghdr *request = mnl_nlmsg_put_header(buf);

	if (!sock)
		return NULL;
	request->nlmsg_type = RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, command);
	request->nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP;
	if (adapter)
		mnl_attr_put_u32(request, RDMA_NLDEV_ATTR_DEV_INDEX,
				 adapter->index);
	if (command == RDMA_NLDEV_CMD_PORT_GET) {
		request->nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK;
		mnl_attr_put_u32(request, RDMA_NLDEV_ATTR_PORT_INDEX, SNC_PORT);
	}
	if (mnl_socket_sendto(sock, request, request->nlmsg_len) > 0)
		return sock;
	mnl_socket_close(sock);
	return NULL;
}

int rdma_read(struct mnl_socket *sock, mnl_cb_t cb, void *data)
{
	char buf[PART_SIZE] __attribute__((aligned(NLMSG_ALIGNTO)));
	ssize_t len = mnl_socket_recvfrom(sock, buf, sizeof(buf));

	return len > 0 ? mnl_cb_run(buf, len, 0, 0, cb, data) : (int)len;
}

static void read_address(const struct nlattr *attr, struct endpoint *end)
{
	union {
		struct sockaddr_in v4;
		struct sockaddr_in6 v6;
	} given = {};

	memcpy(&given, mnl_attr_get_payload(attr),
	       min(sizeof(given), (size_t)mnl_attr_get_payload_len(attr)));
	if (given.v4.sin_family == AF_INET) {
		end->address =
			address_from_ipv4(ntohl(given.v4.sin_addr.s_addr));
		end->port = ntohs(given.v4.sin_port);
	} else if (given.v6.sin6_family == AF_INET6) {
		end->address = given.v6.sin6_addr;
		end->port = ntohs(given.v6.sin6_port);
	}
}

static int resource_attribute(const struct nlattr *attr, void *data)
{
	struct rdma_resource *resource = data;

	switch (mnl_attr_get_type(attr)) {
	case RDMA_NLDEV_ATTR_RES_LQPN:
		resource->local.qp = mnl_attr_get_u32(attr);
		break;
	case RDMA_NLDEV_ATTR_RES_PID:
		resource->pid = mnl_attr_get_u32(attr);
		break;
	case RDMA_NLDEV_ATTR_RES_STATE:
		resource->state = mnl_attr_get_u8(attr);
		break;
	case RDMA_NLDEV_ATTR_RES_SRC_ADDR:
		read_address(attr, &resource->local);
		break;
	case RDMA_NLDEV_ATTR_RES_DST_ADDR:
		read_address(attr, &resource->peer);
		break;
	}
	return MNL_CB_OK;
}

struct listener {
	rdma_resource_fn *fn;
	void *data;
};

static int list_entry(const struct nlattr *entry, void *data)
{
	const struct listener *listener = data;
	struct rdma_resource resource = {};

	mnl_attr_parse_nested(entry, resource_attribute, &resource);
	listener->fn(&resource, listener->data);
	return MNL_CB_OK;
}

static int list_attribute(const struct nlattr *attr, void *data)
{
	u16 type = mnl_attr_get_type(attr);

	if (type != RDMA_NLDEV_ATTR_RES_QP && type != RDMA_NLDEV_ATTR_RES_CM_ID)
		return MNL_CB_OK;
	return mnl_attr_parse_nested(attr, list_entry, data);
}

static int list_message(const struct nlmsghdr *message, void *data)
{
	return mnl_attr_parse(message, 0, list_attribute, data);
}

int rdma_read_resources(struct mnl_socket *sock, rdma_resource_fn *fn,
			void *data)
{
	return rdma_read(sock, list_message, &(struct listener){ fn, data });
}
