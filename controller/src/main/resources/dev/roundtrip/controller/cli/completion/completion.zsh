#compdef roundtrip
# Completion of roundtrip for zsh. Put this in ~/.zshrc: source <(roundtrip completion zsh)
# Or save it as _roundtrip in a folder of $fpath.
_roundtrip() {
  local -a typed choices
  typed=("${(@Q)words[1,CURRENT-1]}" "${(Q)PREFIX}")
  typed=("${(@)typed/#\~\//$HOME/}")
  choices=(${(f)"$("$typed[1]" __complete "${(@)typed[2,-1]}" 2>/dev/null </dev/null)"})
  case $choices[1] in
    :files) compset -P '-*='; _files ;;
    :folders) compset -P '-*='; _files -/ ;;
    *)
      choices=("${(@)choices//:/\\:}")
      choices=("${(@)choices/$'\t'/:}")
      _describe roundtrip choices
      ;;
  esac
}

if [[ $funcstack[1] == _roundtrip ]]; then
  _roundtrip "$@"
else
  (( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
  compdef _roundtrip roundtrip
fi
