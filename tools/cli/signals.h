/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CLI_SIGNALS_H
#define CLI_SIGNALS_H

#include <signal.h>

#include "stream/stream.h"

/* Each is set by its signal, and cleared by whoever acts on it. */
extern volatile sig_atomic_t signal_counts, signal_trigger;

/* Standard output was full when a second request to stop ran out of time. */
extern volatile sig_atomic_t signal_cut_stdout;

/* Catch the first two, and make a failed write an error, not a signal. */
void signals_prepare(void);

/* Stop @source when asked to; with @vendor, as opapacketcapture is asked. */
void signals_catch(struct source *source, bool vendor);

/* The source is about to be closed. */
void signals_release(void);

#endif /* CLI_SIGNALS_H */
