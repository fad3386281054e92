/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The program's other two command lines. Each is translated into ours, which is
 * left in @args; or it is answered at once, and the program exits.
 */
#ifndef CLI_FRONTENDS_H
#define CLI_FRONTENDS_H

#include "cli/options.h"

/* Is it Wireshark that calls? */
bool extcap_wanted(char **argv);
void extcap_translate(int argc, char **argv, struct words *args);

/* Is it called by opapacketcapture's name? */
bool vendor_wanted(char **argv);
void vendor_defaults(struct options *o);
/* @made keeps the words that are not in @argv. */
void vendor_translate(int argc, char **argv, struct words *args,
		      struct strings *made);

#endif /* CLI_FRONTENDS_H */
