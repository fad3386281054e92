# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# SCALE multiplies the counts, and SEED chooses the random ones. Both reach a
# guest on its kernel's command line: run --append SCALE=50.

# shellcheck source=../lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"
need_lab
[ -d /sys/module/hfi1 ] || { lab driver load && lab wait init; }
need_tap
fabric_up
[ -e /run/netns/peer ] || lab ipoib up

SCALE=${SCALE:-1}
DEBUG=/sys/kernel/debug

# A large ring takes long to allocate in a guest.
start() {
	capture_start "$@" -B 1024
}

misuse() {
	"$(dirname "$0")/misuse" "$@"
}

# What passes is worth knowing too, such as how much was really done.
noted() {
	"$@" | tee -a "$LAB_OUT/counts.log"
}

checked_copy() {
	[ -e "$TMP/original" ] || head -c 200000 /dev/urandom >"$TMP/original"
	ip netns exec peer busybox nc -l -p 7000 >"$TMP/copy" < <(sleep 600) &
	wait_for 60 busybox sh -c "nc 10.0.0.2 7000 <$TMP/original"
	wait $!
	cmp "$TMP/original" "$TMP/copy"
}

# Between them: whole and segmented PIO, SDMA, IPoIB and user contexts.
checked_round() {
	"$LIB/exchange" -n 4 rc-send:0-300/20 ud-send:2000 rc-write:$((1 + RANDOM))
	traffic ibv_rc_pingpong -e -c -n 20 -s $((1 + RANDOM % 9000))
	checked_copy
	[ "$SCALE" = 1 ] || ((${1:-0} % 4)) || traffic psm2 $((1 + 3 * RANDOM))
}

checked_traffic() {
	local rounds=0

	RANDOM=${SEED:-1}
	until [ -e "$TMP/enough" ]; do
		checked_round $rounds >/dev/null
		rounds=$((rounds + 1))
		sleep 1
	done
	noted echo "$rounds rounds of checked traffic"
}

# with_pings COMMAND...: a steady trickle, by SDMA.
with_pings() {
	local pings

	ping -q -i 0.03 -s 1500 10.0.0.2 &
	pings=$!
	"$@"
	kill -INT $pings
	wait $pings || :
}

# with_traffic COMMAND...: the traffic must arrive intact.
with_traffic() {
	local traffic

	rm -f "$TMP/enough"
	checked_traffic &
	traffic=$!
	with_pings "$@"
	touch "$TMP/enough"
	wait $traffic
}

# witnessed COMMAND...: a capture beside it must equal the wire logs. Only the
# kernel's packets can be required, since a job's may be lost by design.
witnessed() {
	wire_quiet
	capture_start witness -B 16384 -i any -w "$TMP/witness.erf"
	wire_begin
	"$@"
	wire_end
	capture_stop witness
	lab sm resume
	noted wire_equal 0 -i 0 -p -u "$TMP/witness.erf"
	noted wire_equal 1 -i 1 -p -u "$TMP/witness.erf"
	rm "$TMP/witness.erf"
}

# The file holds the packets that capture NAME said it captured.
file_is_whole() {
	same "$("$OPASNC" -r "$TMP/$1.erf" --count)" "$(capture_count "$1" captured)"
}

# An object is reported by the second scan, once it is five seconds old.
nothing_leaked() {
	sleep 5
	echo scan >$DEBUG/kmemleak
	echo scan >$DEBUG/kmemleak
	cp $DEBUG/kmemleak "$TMP/leaks"
	echo clear >$DEBUG/kmemleak
	same "$(<"$TMP/leaks")" ''
}

# A KCSAN that is off is silent too.
races_were_sought() {
	noted grep '^setup_watchpoints: [1-9]' $DEBUG/kcsan
}

finish_with_debug_checks() {
	[ ! -e $DEBUG/kmemleak ] || check "no memory has leaked" nothing_leaked
	[ ! -e $DEBUG/kcsan ] || check "KCSAN was watching" races_were_sought
	finish
}
