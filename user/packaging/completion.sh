# shellcheck shell=bash
# Bash completion for gctrace. Commands, options and kinds are read from --help.

_gctrace_offer() {
	mapfile -t COMPREPLY < <(compgen -W "$1" -- "$cur")
}

# The name that --help gives to an option's value, such as FILE; nothing if it takes none.
_gctrace_value_of() {
	[[ $1 =~ ^-[-a-z]+$ ]] &&
		sed -nE -e "s/^  (-., )?$1=([^ ]+).*/\2/p" -e "s/^  $1, --[^ =]+=([^ ]+).*/\1/p" <<< "$help"
}

_gctrace_value() {
	case $1 in
	PID) _pids ;;
	FILE | OUT | PATH) _filedir ;;
	*'|'*) _gctrace_offer "${1//|/ }" ;;
	esac
}

# The arguments are the operands so far.
_gctrace_operand() {
	case "$command $*" in
	"report "*) _filedir ;;
	"translate ") _gctrace_offer "$(sed -nE '/^Kinds:/,/^$/s/^  //p' <<< "$help")" ;;
	"ctl ") _gctrace_offer "status log" ;;
	"ctl log") _gctrace_offer "on off" ;;
	"ctl log on") _filedir ;;
	"translate "* | "ctl "*) ;;
	*) return 1 ;;
	esac
	return 0
}

_gctrace() {
	# shellcheck disable=SC2034 # _init_completion sets them all
	local cur prev words cword split
	local program=${1/#\~/$HOME} command="" commands help value i operands=()

	_init_completion -s || return
	for ((i = 1; i < COMP_CWORD; i++)); do
		if [[ ${COMP_WORDS[i]} == -- && ${words[1]} == -* ]]; then
			_command_offset $((i + 1))
			return
		fi
	done

	help=$("$program" --help 2>/dev/null)
	commands=$(sed -nE 's/^  gctrace ([a-z]+) .*/\1/p' <<< "$help")
	if ((cword > 1)) && grep -qxF -- "${words[1]}" <<< "$commands"; then
		command=${words[1]}
		help=$("$program" "$command" --help 2>/dev/null)
	fi

	value=$(_gctrace_value_of "$prev")
	if [[ $value ]]; then
		_gctrace_value "$value"
		return
	fi
	for ((i = 2; i < cword; i++)); do
		[[ ${words[i]} == -* || $(_gctrace_value_of "${words[i - 1]}") ]] ||
			operands+=("${words[i]}")
	done
	if [[ $cur != -* ]] && ((cword == 1)); then
		_gctrace_offer "$commands"
	elif [[ $cur == -* ]] || ! _gctrace_operand "${operands[@]}"; then
		_gctrace_offer "$(sed -nE 's/^  (-., )?(--[-a-z]+).*/\2/p' <<< "$help")"
	fi
}

complete -F _gctrace gctrace
