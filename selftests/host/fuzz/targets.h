/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TARGETS_H
#define TARGETS_H

#include <opasnc/base.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

#endif /* TARGETS_H */
