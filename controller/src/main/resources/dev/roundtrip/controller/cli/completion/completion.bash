# Completion of roundtrip for bash. Put this in ~/.bashrc: source <(roundtrip completion bash)
# shellcheck shell=bash
_roundtrip() {
  local line=${COMP_LINE:0:COMP_POINT} words choices
  # COMP_WORDS would not do, because Bash also splits it at = and :
  read -ra words <<<"$line"
  [[ $line == *[[:space:]] ]] && words+=('')
  local prefix=${words[-1]%"$2"}
  words=("${words[@]/#\~\//$HOME/}")
  mapfile -t choices < <("${words[0]}" __complete "${words[@]:1}" 2>/dev/null </dev/null)
  COMPREPLY=()
  case ${choices[0]-} in
    :files) compopt -o default ;;
    :folders) compopt -o dirnames ;;
    *)
      choices=("${choices[@]%%$'\t'*}")
      COMPREPLY=("${choices[@]#"$prefix"}")
      ;;
  esac
}
complete -F _roundtrip roundtrip
