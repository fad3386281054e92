/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OPASNC_CHARDEV_H
#define OPASNC_CHARDEV_H

int opasnc_chardev_init(void);
void opasnc_chardev_exit(void);

#endif /* OPASNC_CHARDEV_H */
