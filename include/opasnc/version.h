/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OPASNC_VERSION_H
#define OPASNC_VERSION_H

#define OPASNC_VERSION "0.1.0"

#endif /* OPASNC_VERSION_H */
