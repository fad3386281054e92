// SPDX-License-Identifier: GPL-2.0
#include "base/stop.h"

volatile sig_atomic_t stop_level;
