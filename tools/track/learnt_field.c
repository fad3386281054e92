// SPDX-License-Identifier: GPL-2.0
#include "track/connections.h"
#include "track/learnt_field.h"
#include "track/mpi.h"
#include "track/owners.h"
#include "track/storage.h"

static bool get_frame(struct packet_info *pi, struct learnt_value *value)
{
	value->number = pi->frame;
	return true;
}

static const struct learnt_field frame_fields[] = {
	{ LEARNT("frame", DEC, 64), .taught_by = "snc", .get = get_frame,
	  .unprinted = true },
	{}
};

const struct learnt_field *const learnt_fields[] = {
	frame_fields,	owner_fields, connection_fields,
	storage_fields, mpi_fields,   NULL,
};
