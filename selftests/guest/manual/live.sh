#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The manual's examples that need an adapter, and opasnc-check's verdicts.
# shellcheck disable=SC2317 source=examples.sh
. "$(dirname "$0")/examples.sh"
need_lab
need_tap

mkdir "$TMP/bin"
ln -s "$OPASNC" "$OPASNC_TOP/tools/packaging/opasnc-check" "$TMP/bin"
PATH=$TMP/bin:$PATH

# A capture is ended once it listens. A large ring is slow to set up here.
opasnc-capture() {
	capture_spawn c "$OPASNC" -B 1024 "$@"
	wait_for 60 capture_settled c
	if grep -q '^listening on' "$TMP/c.err"; then kill $!; fi
	capture_wait c
}

# The subnet manager is on hfi1_0, so only hfi1_1's queries cross the wire.
opasaquery() {
	command opasaquery -h 2
}
export -f opasaquery

sample() {
	capture_start c -i hfi1_0 -B 1024 -w "$SAMPLE"
	fabric_up
	opasaquery
	capture_stop c
}

# verdict STATUS RESULT ARGUMENT...
verdict() {
	local status=0

	opasnc-check "${@:3}" | tee "$TMP/result" || status=$?
	same "$status" "$1"
	grep "^result  *$2" "$TMP/result"
}

no_traffic() {
	wire_quiet
	verdict 1 'CANNOT TELL' -t 0
}

# A tool that drops what is sent stands in for a tap that misses it.
blind_tap() {
	lab sm resume
	rm "$TMP/bin/opasnc-capture"
	# shellcheck disable=SC2016
	printf '#!/bin/sh\n[ "$1" != -i ] || set -- "$@" -Q in\nexec %s "$@"\n' \
		"$OPASNC" >"$TMP/bin/opasnc-capture"
	chmod +x "$TMP/bin/opasnc-capture"
	verdict 1 FAIL -i hfi1_1 opasaquery
	grep '^outbound.* tap 0 .*differ' "$TMP/result"
	grep '^inbound.*agree$' "$TMP/result"
}

check "a capture for the other examples to read" sample
check_examples -v "$NEEDS_NO_ADAPTER"
check "opasnc-check does not pass on a silent link" no_traffic
check "opasnc-check fails a tap that misses packets" blind_tap
finish
