# SPDX-License-Identifier: GPL-2.0
softmmu_ss.add(zlib, files(
  'adapter.c',
  'cable.c',
  'control.c',
  'counters.c',
  'expected.c',
  'link.c',
  'packet.c',
  'pio.c',
  'receive.c',
  'registers.c',
  'sdma.c',
  'steer.c',
  'wirelog.c',
))

specific_ss.add(files('breakpoint.c'), declare_dependency(
  link_args: '-Wl,--wrap=helper_raise_interrupt'))
