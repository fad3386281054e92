/* SPDX-License-Identifier: GPL-2.0 */
/* Taking the terminal for ncurses, and giving it back however the program ends. */
#ifndef WATCH_TERMINAL_H
#define WATCH_TERMINAL_H

#include <opasnc/base.h>

/* Is standard output a terminal that can move its cursor? */
bool terminal_is_fit(void);

/* Messages for the terminal are held back between these two. */
bool terminal_take(void);
void terminal_give_back(void);

/* Wait for a key, a signal or @ms. False if the terminal has gone. */
bool terminal_wait(int ms);

#endif /* WATCH_TERMINAL_H */
