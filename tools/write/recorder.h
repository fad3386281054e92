/* SPDX-License-Identifier: GPL-2.0 */
/* What the trigger stage does to the flight recorder. */
#ifndef WRITE_RECORDER_H
#define WRITE_RECORDER_H

#include "write/write.h"

/* Would it fire at @time, or is it still writing what followed the last? */
bool recorder_armed(struct sink *recorder, u64 time);

/*
 * Write the past, and with @announce run the user's commands. Until
 * recorder_follow(), what it is given is the trigger.
 */
void recorder_fire(struct sink *recorder, u64 time, const char *cause,
		   bool announce);

/* Returns as put() does. */
int recorder_follow(struct sink *recorder);

#endif /* WRITE_RECORDER_H */
