// SPDX-License-Identifier: GPL-2.0
/* opasnc_tap: capture the packets that pass through the stock hfi1 driver. */
#include <linux/module.h>
#include <net/genetlink.h>
#include <opasnc/version.h>

#include "capture.h"
#include "chardev.h"
#include "driver.h"
#include "hotplug.h"
#include "netlink.h"

/* The device node comes before the family, which is what loads us on demand. */
static int __init opasnc_init(void)
{
	int err;

	err = opasnc_driver_init(opasnc_captures_end);
	if (err)
		return err;
	err = opasnc_captures_init();
	if (err)
		goto exit_driver;
	err = opasnc_chardev_init();
	if (err)
		goto exit_captures;
	err = opasnc_netlink_init();
	if (err)
		goto exit_chardev;
	err = opasnc_hotplug_init();
	if (err)
		goto exit_netlink;
	return 0;

exit_netlink:
	opasnc_netlink_exit();
exit_chardev:
	opasnc_chardev_exit();
exit_captures:
	opasnc_captures_exit();
exit_driver:
	opasnc_driver_exit();
	return err;
}

static void __exit opasnc_exit(void)
{
	opasnc_hotplug_exit();
	opasnc_netlink_exit();
	opasnc_chardev_exit();
	opasnc_captures_exit();
	opasnc_driver_exit();
}

module_init(opasnc_init);
module_exit(opasnc_exit);

MODULE_DESCRIPTION("Packet capture for Omni-Path (hfi1) adapters");
MODULE_LICENSE("GPL");
MODULE_VERSION(OPASNC_VERSION);
MODULE_ALIAS_GENL_FAMILY(OPASNC_GENL_NAME);
