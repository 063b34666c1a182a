package printing

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode"
)

// parseCommand splits a line into words at spaces, with a shell's quotes and,
// except where paths are written with it, backslash. Nothing is expanded.
func parseCommand(line string) (command, error) {
	var (
		words           command
		word            strings.Builder
		quote           rune
		inWord, escaped bool
	)
	for _, r := range line + " " {
		switch {
		case r == 0:
			return nil, errors.New("the command has a NUL character: remove it")
		case escaped:
			if quote != 0 && !strings.ContainsRune("\"\\$`", r) {
				word.WriteByte('\\')
			}
			word.WriteRune(r)
			escaped = false
		case r == '\\' && quote != '\'' && os.PathSeparator != '\\':
			escaped, inWord = true, true
		case r == quote:
			quote = 0
		case quote != 0:
			word.WriteRune(r)
		case r == '\'' || r == '"':
			quote, inWord = r, true
		case strings.ContainsRune("|<>;&", r):
			return nil, fmt.Errorf("a command runs without a shell, so %c does nothing: quote it, or write sh -c '...'", r)
		case !unicode.IsSpace(r):
			word.WriteRune(r)
			inWord = true
		case inWord:
			words, inWord = append(words, word.String()), false
			word.Reset()
		}
	}
	if inWord {
		return nil, errors.New("the command ends inside quotes or with a backslash: close the quote, or double the backslash")
	}
	if len(words) == 0 || words[0] == "" {
		return nil, errors.New("the command is empty: name a program, as in lp -d laser")
	}
	return words, nil
}
