/* SPDX-License-Identifier: GPL-2.0 */
/* How urgently the user wants the program to end. Signal handlers set it. */
#ifndef BASE_STOP_H
#define BASE_STOP_H

#include <signal.h>

enum stop_level {
	STOP_NONE,
	STOP_ASKED, /* finish everything, however long it takes */
	STOP_NOW, /* wait for no other program; calls that block get EINTR */
};

#define STOP_GAVE_UP "gave up waiting for its reader"

extern volatile sig_atomic_t stop_level;

#endif /* BASE_STOP_H */
