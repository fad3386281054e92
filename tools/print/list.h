/* SPDX-License-Identifier: GPL-2.0 */
/* What --list-fields and --explain share. */
#ifndef PRINT_LIST_H
#define PRINT_LIST_H

#include "decode/field.h"

/* A line with the field's name, position and value names. */
void list_field(struct text *t, enum field_id id);

/* Print and free the text, and return an exit status. */
int list_print(struct text *t);

#endif /* PRINT_LIST_H */
