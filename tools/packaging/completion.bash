# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Completion for opasnc-capture. Every word comes from the tool itself.

# Each option, what its argument is called, and its line of help.
_opasnc_options() {
	"$1" --help | awk '/^ +-/ {
		n = $1 ~ /,$/ ? 2 : 1
		argument = $(n + 1) ~ /^[A-Z]+$|\|/ ? $(n + 1) : "-"
		sub(/,$/, "", $1)
		for (i = 1; i <= n; i++)
			print $i, argument, $0
	}'
}

# _opasnc_filter_words TOOL TEXT: what can follow TEXT. After a field, those
# are the names of its values.
_opasnc_filter_words() {
	local field=''

	[[ $2 =~ ([[:alnum:]_.]+)\ *([=!]?=)?\ *$ ]] && field=${BASH_REMATCH[1]}
	"$1" --list-fields | awk -v field="$field" '
		{ all = all " " $1 }
		$2 == "alias" { alias[$1] = $3 }
		$2 ~ /^u[0-9]/ {
			for (i = 4; i <= NF; i++)
				values[$1] = values[$1] " " substr($i, 1, index($i, "=") - 1)
		}
		END {
			found = values[field in alias ? alias[field] : field]
			print (found ? found : all), "and or not"
		}'
}

# _opasnc_filter TOOL CURRENT PREVIOUS: within quotes, CURRENT is many words.
_opasnc_filter() {
	local word=${2##*[^[:alnum:]_.-]} head

	head=${2%"$word"}
	mapfile -t COMPREPLY < <(compgen -P "$head" \
		-W "$(_opasnc_filter_words "$1" "${head:-$3}")" -- "$word")
	# Readline would close the quote after one word of the expression.
	if [[ ${#COMPREPLY[@]} = 1 && ${COMP_WORDS[COMP_CWORD]} = [\'\"]* ]]; then
		COMPREPLY+=("${COMPREPLY[0]} ")
	fi
}

_opasnc_capture() {
	local tool=${1/#\~/$HOME} current=$2 previous=$3 argument help from=()

	[ "$previous" != = ] || previous=${COMP_WORDS[COMP_CWORD - 2]}
	read -r _ argument help < <(_opasnc_options "$tool" |
		awk -v option="$previous" '$1 == option')
	case ${argument:--}:$current in
	-:-*) from=(-W "$(_opasnc_options "$tool" | cut -d ' ' -f 1)") ;;
	-:* | EXPR:*) _opasnc_filter "$tool" "$current" "$previous" && return ;;
	NAME:*) from=(-W "$("$tool" -D 2>/dev/null | cut -f 1) any") ;;
	KIND:*) from=(-W "$("$tool" --explain '?' 2>&1 | sed 's/.* are //; s/,//g')") ;;
	FORMAT:*) from=(-W "$(sed 's/.*FORMAT \(.* or [a-z]*\).*/\1/; s/,\| or//g' <<<"$help")") ;;
	TYPE:*) from=(-W 'erf infiniband') ;;
	USER:*) from=(-u) ;;
	COMMAND:*) from=(-c) ;;
	FILE:*) compopt -o default 2>/dev/null ;;
	[a-z]*\|*:*) from=(-W "${argument//|/ }") ;;
	esac
	COMPREPLY=()
	[ ${#from[@]} = 0 ] ||
		mapfile -t COMPREPLY < <(compgen "${from[@]}" -- "$current")
}

complete -F _opasnc_capture opasnc-capture
