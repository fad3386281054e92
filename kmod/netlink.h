/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OPASNC_NETLINK_H
#define OPASNC_NETLINK_H

int opasnc_netlink_init(void);
void opasnc_netlink_exit(void);

#endif /* OPASNC_NETLINK_H */
