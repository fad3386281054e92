/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OPASNC_NETLINK_H
#define OPASNC_NETLINK_H

#include "adapter.h"

int opasnc_netlink_init(void);
void opasnc_netlink_exit(void);
void opasnc_netlink_event(enum opasnc_cmd cmd,
			  const struct opasnc_adapter *adapter);

#endif /* OPASNC_NETLINK_H */
