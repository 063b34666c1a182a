package main

import (
	"io"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

// completeWord is the first argument with which the scripts ask the program, so
// they fit every version. When it offers nothing, the shell offers files.
const completeWord = "__complete"

var completionScripts = map[string]string{
	"bash": `_ncpd() {
	COMPREPLY=($("$1" __complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
}
complete -o default -F _ncpd ncpd
`,
	"zsh": `#compdef ncpd
_ncpd() {
	local -a found
	found=(${(f)"$(${~words[1]} __complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
	if (( $#found )); then compadd -a found; else _files; fi
}
if [[ $funcstack[1] == _ncpd ]]; then _ncpd "$@"; else compdef _ncpd ncpd; fi
`,
	"fish": `function __ncpd_words
	set -l words (commandline -opc)
	set -l current (commandline -ct)
	set -g __ncpd_found ($words[1] __complete $words[2..-1] "$current" 2>/dev/null)
	set -q __ncpd_found[1]
end
complete -c ncpd -f -n __ncpd_words -a '$__ncpd_found'
`,
}

func (c *completionCommand) Run(a *app) error {
	_, err := io.WriteString(a.stdout, completionScripts[c.Shell])
	return err
}

// complete lists what the last word may become.
func complete(node *kong.Node, words []string) []string {
	if len(words) == 0 {
		words = []string{""}
	}
	var awaited *kong.Flag // the next word is its value
	typed, arguments := words[len(words)-1], 0
	for _, word := range words[:len(words)-1] {
		child := slices.IndexFunc(node.Children, func(n *kong.Node) bool { return n.Name == word })
		switch {
		case word == "=": // bash parts --flag=value
		case awaited != nil:
			awaited = nil
		case strings.HasPrefix(word, "-"):
			for _, flag := range slices.Concat(node.AllFlags(true)...) {
				if !flag.IsBool() && (word == "--"+flag.Name || word == "-"+string(flag.Short)) {
					awaited = flag
				}
			}
		case child >= 0:
			node = node.Children[child]
		default:
			arguments++
		}
	}
	var offers []string
	switch {
	case awaited != nil:
		offers = awaited.EnumSlice()
	case strings.HasPrefix(typed, "-"):
		offers = flagNames(node)
	case arguments < len(node.Positional):
		offers = node.Positional[arguments].EnumSlice()
	default:
		for _, child := range node.Children {
			offers = append(offers, child.Name)
		}
	}
	return slices.DeleteFunc(offers, func(offer string) bool { return offer == "" || !strings.HasPrefix(offer, typed) })
}

func flagNames(node *kong.Node) (names []string) {
	for _, flag := range slices.Concat(node.AllFlags(true)...) {
		names = append(names, "--"+flag.Name)
		switch opposite := flag.Tag.Negatable; opposite {
		case "":
		case "_": // kong's mark for the usual one
			names = append(names, "--no-"+flag.Name)
		default:
			names = append(names, "--"+opposite)
		}
	}
	return names
}
