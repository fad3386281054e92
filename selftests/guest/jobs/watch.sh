#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# --top and --metrics under real traffic, judged by after-watch.sh.
# shellcheck disable=SC2317 source=jobs.sh
. "$(dirname "$0")/jobs.sh"

terminal() {
	tmux -S "$TMP/tmux" "$@"
}

shows() {
	terminal capture-pane -p >"$LAB_OUT/screen.txt"
	grep -Eq "$1" "$LAB_OUT/screen.txt"
}

watch() {
	local name=$1

	shift
	capture_start "$name" -i hfi1_0 --top --json --interval 0.5 "$@"
}

watch_traffic() {
	local name

	wire_quiet
	watch all --metrics "$LAB_OUT/all.prom"
	watch beside -B 16384 -w "$LAB_OUT/beside.erf"
	watch filtered -Q in
	watch stopped -B 128 -w /dev/null
	kill -STOP "$(capture_pid stopped)"
	mark
	terminal new-session -d -x 80 -y 16 "$OPASNC -i hfi1_0 --top --interval 2"
	wait_for 300 shows '^unseen'
	terminal pipe-pane "cat >$TMP/drawn"
	traffic ib_write_bw -s 65536 -n 30 -t 4 -b
	wait_for 60 grep -Eq 'RC.*[0-9] [kMG]' "$TMP/drawn"
	terminal send-keys q
	traffic psm2 1000 30
	wire_end
	kill -CONT "$(capture_pid stopped)"
	for name in all beside filtered stopped; do
		capture_stop $name
		cp "$TMP/$name.out" "$LAB_OUT/$name.json"
	done
	cut -d ' ' -f 1 "$TMP/.begin" "$TMP/.end" >"$LAB_OUT/watched"
	took 0 user-pio >>"$LAB_OUT/watched"
}

unanswered() {
	grep -q '^opasnc_findings_total.*"unanswered"} [1-9]' "$TMP/quiet.prom"
}

# Nothing follows the request, so only the clock can tell that it is overdue.
overdue() {
	local count

	capture_start quiet -i hfi1_0 --metrics "$TMP/quiet.prom" --interval 0.2
	lab cable drop from=0
	opasmaquery -l 2 -o nodeinfo || :
	sleep 2
	wait_for 30 unanswered
	lab cable clear
	sleep 1
	count=$(grep '"unanswered"' "$TMP/quiet.prom")
	sleep 1
	capture_stop quiet
	same "$(grep '"unanswered"' "$TMP/quiet.prom")" "$count"
}

check "the screen shows traffic that four others watch too" watch_traffic
check "an overdue request is found on a quiet link, and once" overdue
terminal kill-server 2>/dev/null
lab cable clear
lab sm resume
finish
