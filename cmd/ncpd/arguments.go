package main

import (
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/alecthomas/kong"
)

// parse reads a command line, and refuses one that is likely to say something else than was meant.
func parse(parser *kong.Kong, args []string) (*kong.Context, error) {
	own := slices.Index(args, "--")
	if own < 0 {
		own = len(args)
	}
	args = slices.Clone(args)
	for i := range own {
		args[i] = withoutLineEnd(args[i])
	}
	line, err := parser.Parse(args)
	if err != nil {
		return nil, err
	}
	if line.Selected().Name == "work" { // the rest are another program's
		args = args[:own]
	}
	if err := checkWords(line.Flags(), args); err != nil {
		return nil, err
	}
	return line, checkRepeats(line)
}

// withoutLineEnd drops what a script or a list that was saved with CRLF leaves on a word.
func withoutLineEnd(word string) string { return strings.TrimRight(word, "\r\n") }

// checkWords refuses the empty word that an unset variable leaves. A command would take it for
// one that was left out, which often means all. A flag that has a use for it has the tag "empty".
func checkWords(flags []*kong.Flag, args []string) error {
	for i, word := range args {
		if !utf8.ValidString(word) { // kong would put other characters in its place
			return fmt.Errorf("%q is not UTF-8: save the script as UTF-8, or rename the file", word)
		}
		name, value, joined := strings.Cut(word, "=")
		if !joined || !strings.HasPrefix(word, "--") {
			name, value = args[max(i-1, 0)], word
		}
		at := slices.IndexFunc(flags, func(f *kong.Flag) bool {
			return !f.IsBool() && (name == "--"+f.Name || name == "-"+string(f.Short))
		})
		switch {
		case at < 0 && strings.TrimSpace(value) == "":
			return fmt.Errorf("argument %d is empty, as from a variable that is not set: give it a value, or leave it out", i+1)
		case at >= 0 && strings.Trim(value, " \t,") == "" && !flags[at].Tag.Has("empty"):
			return fmt.Errorf("%s is empty, as from a variable that is not set: give it a value, or leave it out", name)
		}
	}
	return nil
}

// checkRepeats refuses a second value for a flag that takes one, since kong would drop the first.
// Wrappers rely on that for --data and for the server's settings.
func checkRepeats(line *kong.Context) error {
	if line.Selected().Name == "serve" {
		return nil
	}
	given := map[*kong.Flag]bool{}
	for _, step := range line.Path {
		flag := step.Flag
		if flag == nil || flag.Name == "data" || flag.IsCumulative() || flag.IsBool() && flag.Tag.Negatable == "" {
			continue
		}
		if given[flag] {
			return fmt.Errorf("--%s is given twice: give it once", flag.Name)
		}
		given[flag] = true
	}
	return nil
}

// decimalNumbers replaces kong's reading of numbers, in which 010 is 8.
func decimalNumbers() (options []kong.Option) {
	for _, kind := range []reflect.Kind{reflect.Int, reflect.Int32, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64} {
		options = append(options, kong.KindMapper(kind, kong.MapperFunc(decodeNumber)))
	}
	return options
}

func decodeNumber(ctx *kong.DecodeContext, target reflect.Value) error {
	var typed string
	if err := ctx.Scan.PopValueInto("number", &typed); err != nil {
		return err
	}
	digits, base := strings.ToLower(strings.TrimSpace(typed)), 10
	if hex, isHex := strings.CutPrefix(digits, "0x"); isHex {
		digits, base = hex, 16
	}
	n, isNumber := new(big.Int).SetString(digits, base)
	switch {
	case !isNumber:
		return fmt.Errorf("%q is no whole number", typed)
	case target.CanInt() && n.IsInt64() && !target.OverflowInt(n.Int64()):
		target.SetInt(n.Int64())
	case target.CanUint() && n.IsUint64() && !target.OverflowUint(n.Uint64()):
		target.SetUint(n.Uint64())
	default:
		return fmt.Errorf("%s is out of range", n)
	}
	return nil
}
