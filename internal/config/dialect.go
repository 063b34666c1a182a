package config

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"ncpd/internal/codepage"
)

// A Dialect is one kind of TOML file, with the advice for the mistakes in it.
type Dialect struct {
	UnknownKey func(path []string) string // says which keys there are instead
	Syntax     string                     // the cure for a mistake that names none itself

	kindOf func(path []string) string // if not nil, says what a key takes
}

// Decode refuses unknown keys. Its error quotes the line, and names the cure.
func (d Dialect) Decode(text []byte, into any) error {
	err := toml.NewDecoder(bytes.NewReader(withSmallKeys(text))).DisallowUnknownFields().Decode(into)
	problem := ""
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		err, problem = &unknown.Errors[0], d.UnknownKey(unknown.Errors[0].Key())
	}
	located, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return err
	}
	if problem == "" {
		problem = d.explain(located)
	}
	line, _ := located.Position()
	lines := strings.Split(string(text), "\n")
	shown := strings.TrimSpace(lines[min(line, len(lines))-1])
	return fmt.Errorf("line %d (%.80s): %s", line, codepage.Printable(shown), codepage.Printable(problem))
}

// withSmallKeys returns text with its keys and headers in lower case. The decoder takes any
// case, but would let NAME replace name, and [[VOLUME]] every [[volume]] before it, without a word.
func withSmallKeys(text []byte) []byte {
	text = bytes.Clone(text)
	var parser unstable.Parser
	for parser.Reset(text); parser.NextExpression(); {
		for key := parser.Expression().Key(); key.Next(); {
			part := key.Node().Data // a view of text
			copy(part, bytes.ToLower(part))
		}
	}
	return text
}

func (d Dialect) explain(err *toml.DecodeError) string {
	problem := strings.TrimPrefix(err.Error(), "toml: ")
	switch {
	case d.kindOf != nil && d.kindOf(err.Key()) != "" && strings.HasPrefix(problem, "cannot "):
		return "the value is of the wrong kind: give " + d.kindOf(err.Key())
	case strings.Contains(problem, ": give ") || strings.Contains(problem, ": use "):
		return problem
	}
	return problem + ": " + d.Syntax
}
