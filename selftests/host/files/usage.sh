#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The command line, and what Wireshark asks of an extcap.

# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"

# refused PATTERN ARG...
refused() {
	fails 2 "$1" opasnc -r "$SAMPLE" "${@:2}"
}

bad_values() {
	for value in 0 -1 1x '' 1e3 99999999999999999999; do
		refused '-c takes' -c "$value"
		refused '-C takes' -C "$value" -w a
		refused '--duration takes' --duration "$value"
	done
	refused '--before takes' --trigger error -w a --before 1.5
	refused '-Q takes' -Q sideways
	refused '--format takes' -w a --format snoop
	refused 'unrecognized option' --colour
	fails 2 '-B takes' opasnc -B 1
	same "$(ls)" ""
}

bad_company() {
	refused 'live capture' -i hfi1_0
	refused 'needs a file' -C 1
	refused 'needs a file' --trigger error
	refused 'needs -C or -G' -w a -W 3
	refused 'needs --trigger' -w a --before 3
	refused 'does not compress' -w a.erf.gz
	refused 'not -w -' -w - -C 1
	refused 'a device or a pipe' -w /dev/null -C 1
	refused 'no room' -w - --report
	refused 'trigger' -w a -C 1 --trigger error
	fails 2 'needs files' opasnc --align
	same "$(ls)" ""
}

twice() {
	local option

	for option in -C -G -W --duration --before --after --triggers -z -Z -Q -w \
		--format --layout --poll-cpu --explain; do
		refused "$option is given twice, as '1' and '2'" "$option" 1 "$option" 2
	done
	same "$(ls)" ""
	echo 'qp 9' >a
	echo 'psn > 305' >b
	same "$(opasnc -r "$SAMPLE" --count -F a -F b)" 2
	same "$(opasnc -r "$SAMPLE" --count -c 1 -c 5 -s 8 -s 0 -B 64 -B 128 -Q in -Q in -nn)" 5
}

expression() {
	echo 'qp 9' >rules
	touch mad
	same "$(opasnc qp 9 -r "$SAMPLE" --count)" 3
	same "$(opasnc -r "$SAMPLE" --count -F rules 'psn == 700 or psn == 1')" 1
	same "$(opasnc -r "$SAMPLE" --count -Q in 'psn == 1 or psn == 2 # two')" 1
	same "$(opasnc -r "$SAMPLE" --count mad)" 0
}

beside_writing() {
	same "$(opasnc -r "$SAMPLE" -w a.erf --count qp 9)" 3
	has '"findings"' opasnc -r "$SAMPLE" -w b.erf --report --json qp 9
	has 'hfi1_0' opasnc -r "$SAMPLE" -w c.erf --print qp 9
	same "$(numbers ./?.erf)" "300 310 700 300 310 700 300 310 700"
}

manual() {
	local page=$OPASNC_TOP/Documentation/opasnc-capture.rst

	has '^opasnc-capture [0-9]' opasnc --version
	opasnc --help >help
	same "$(awk 'length > 80' help)" ""
	grep -oE '^ +-[^ ,]+|, --[a-z-]+' help | tr -d ' ,' | while read -r option; do
		grep -qE -- "^\`\`${option}[ \`]|, \`\`${option}[ \`]" "$page" ||
			echo "$option"
	done >missing
	same "$(cat missing)" ""
}

# escaped STATUS ARG...: $odd is among them, and is shown escaped, once.
escaped() {
	local status=0

	opasnc "${@:2}" >/dev/null 2>err || status=$?
	same "$status" "$1"
	grep -F 'a\x1b[2J\x0a\\b' err
	same "$(tr -d '\n -~' <err)" ""
}

outside_text() {
	local odd=$'a\e[2J\n\\b'

	escaped 1 -r "$odd"
	escaped 1 -r "$SAMPLE" -w "$odd/x"
	escaped 1 -r "$SAMPLE" -F "$odd"
	escaped 1 -r "$SAMPLE" -Z "$odd"
	escaped 2 -r "$SAMPLE" -c "$odd"
	escaped 2 "--$odd"
	escaped 2 --explain "$odd"
	escaped 0 -r "$SAMPLE" -w "$odd" --trigger 'inbound or outbound' --triggers 1
	mkdir folder
	cp "$SAMPLE" folder
	echo notes >"folder/$odd"
	escaped 0 -r folder
	ln -s "$OPASNC" opapacketcapture
	OPASNC=./opapacketcapture escaped 2 "--$odd"
}

extcap() {
	local call=(opasnc --extcap-interface hfi1_0)

	has '^extcap \{version=' opasnc --extcap-interfaces --extcap-version=4.0
	has '^dlt \{number=197\}' "${call[@]}" --extcap-dlts
	has '^arg \{number=0\}\{call=--' "${call[@]}" --extcap-config
	same "$("${call[@]}" --extcap-capture-filter 'mad and lid 3')" ""
	same "$("${call[@]}" --extcap-capture-filter 'dlod 3' | grep -c dlid)" 1
}

extcap_fails() {
	mkfifo pipe
	timeout 60 cat pipe &
	fails 2 dlod opasnc --capture --extcap-interface hfi1_0 --fifo pipe \
		--extcap-capture-filter 'dlod 3' --headers --snapshot-length 64
	wait $!
}

try "bad values are refused" bad_values
try "options that do not go together are refused" bad_company
try "an option given twice is combined, or refused" twice
try "operands, -F and -Q all have to match" expression
try "counting, reporting and printing beside -w" beside_writing
try "text from outside is escaped on standard error" outside_text
try "the manual has every option" manual
try "extcap: Wireshark's questions" extcap
try "extcap: a capture that fails still opens the FIFO" extcap_fails
finish
