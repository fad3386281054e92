/* SPDX-License-Identifier: GPL-2.0 */
/* The report's table of storage operations. */
#ifndef REPORT_OPERATIONS_H
#define REPORT_OPERATIONS_H

#include "report/screen.h"

void show_operations(struct screen *screen);
void operations_json(struct text *out, const struct results *results);

#endif /* REPORT_OPERATIONS_H */
