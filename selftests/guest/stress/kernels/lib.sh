# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

stress=$(dirname "$(realpath "${BASH_SOURCE[0]}")")/..
# shellcheck source=selftests/lab/lib.sh
. "$stress/../../lab/lib.sh"

# on_kernel NAME ARGUMENT...: selftests/run, one guest at a time.
on_kernel()
(
	kernel=$1
	[[ $1 != k[ac]san ]] || kernel=$("$stress/kernels/build" "$1") || exit
	[ "$1" != kasan ] ||
		export GCOV_PROFILE=y KCFLAGS="-include $stress/kernels/failing.h"
	JOBS=1 "$top/selftests/run" --kernel "$kernel" "${@:2}"
)
