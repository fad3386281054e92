/* SPDX-License-Identifier: GPL-2.0 */
/* ARP, neighbor discovery, ping and TCP's handshake, as exchanges. */
#ifndef TRACK_IP_H
#define TRACK_IP_H

#include "track/protocol.h"

extern const struct protocol protocol_ip;

#endif /* TRACK_IP_H */
