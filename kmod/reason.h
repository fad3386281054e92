/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OPASNC_REASON_H
#define OPASNC_REASON_H

#include <linux/kernel.h>
#include <linux/opasnc.h>

/* Put the cause of a refusal in words for the user, and yield @err. */
#define opasnc_refuse(why, err, ...)                                       \
	(snprintf((why)->text, sizeof(struct opasnc_reason), __VA_ARGS__), \
	 (err))

#endif /* OPASNC_REASON_H */
