#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# --mask.
# shellcheck disable=SC2317 source=../lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"

exactly_the_secrets() {
	./masked.py "$TMP/in.erf"
	"$OPASNC" -r "$TMP/in.erf" --mask -w "$TMP/out.erf"
	python3 - "$TMP/in.erf" "$TMP/out.erf" <<-'END'
		import itertools, sys, packets
		for before, after in itertools.zip_longest(*map(packets.read, sys.argv[1:])):
		    wanted = before[3].replace(b"\xee", b"\0")
		    wanted = wanted.replace(b"\x80\x01\0\0\0\0\0\x01", b"\0" * 7 + b"\x01")  # Q_Key
		    # A message that only begins as IPoIB does is all payload.
		    wanted = wanted.replace(b"\x08\0\0\0" + bytes(20), bytes(24))
		    assert after[3] == wanted, (before[0], before[3].hex(), after[3].hex())
	END
}

damaged() {
	./corpus.py damaged "$TMP/damaged.erf"
	"$OPASNC" -r "$TMP/damaged.erf" --mask -w "$TMP/once.erf"
	same "$("$OPASNC" -r "$TMP/once.erf" --count)" \
		"$("$OPASNC" -r "$TMP/damaged.erf" --count)"
	same "$("$OPASNC" -r "$TMP/once.erf" --count 'sm.lid.mkey != 0 or
		portinfo.mkey != 0 or deth.q_key != 0 or reth.r_key != 0')" 0
}

check "keys and payloads are zeroed, and nothing else" exactly_the_secrets
check "so they are in cut and damaged packets" damaged
finish
