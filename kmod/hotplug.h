/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OPASNC_HOTPLUG_H
#define OPASNC_HOTPLUG_H

int opasnc_hotplug_init(void);
void opasnc_hotplug_exit(void);

#endif /* OPASNC_HOTPLUG_H */
