/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FIBERS_H
#define FIBERS_H

#define MAX_FIBERS 10

/* Run fn(0) to fn(@count - 1) side by side, in an order that @seed decides. */
void fibers_run(void (*fn)(int number), int count, u64 seed);

#endif /* FIBERS_H */
