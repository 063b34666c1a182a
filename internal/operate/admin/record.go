package admin

import (
	"fmt"
	"log/slog"
	"reflect"
	"regexp"
	"time"
)

const maxLogged = 300 // characters of one value

// An actor is whom the log names for a change.
type actor struct{ name, via, address string }

// The ways that an actor comes by.
const viaCommand, viaConsole, viaServer = "command", "console", "server"

// record leaves out a failure's words, which may quote an output and its password.
func (a *Admin) record(who actor, action string, in any, err error) {
	if a.Log == nil {
		return
	}
	message, attrs := "change", []any{"by", who.name, "via", who.via}
	if err != nil {
		message = "change failed"
	}
	if who.address != "" {
		attrs = append(attrs, "from", who.address)
	}
	a.Log.Info(message, append(attrs, "action", action, withoutSecrets(in))...)
}

// withoutSecrets returns what was given of an action's input.
func withoutSecrets(in any) slog.Attr {
	if _, isTime := in.(time.Time); isTime || reflect.TypeOf(in).Kind() != reflect.Struct {
		return shortened("what", in)
	}
	var attrs []slog.Attr
	for _, f := range givenFields(in) {
		switch f.tag {
		case "":
			attrs = append(attrs, shortened(f.name, f.value))
		case hostField:
			attrs = append(attrs, slog.String(f.name, outputKind(fmt.Sprint(f.value))))
		case secretField:
		}
	}
	return slog.GroupAttrs("what", attrs...)
}

func shortened(name string, value any) slog.Attr {
	if text, _ := value.(string); len(text) > maxLogged {
		value = fmt.Sprintf("%.*s...", maxLogged, text)
	}
	return slog.Any(name, value)
}

var outputScheme = regexp.MustCompile(`^\pL*:`)

// outputKind hides an output's address or command line, either of which may hold a password.
func outputKind(output string) string {
	if output == "" {
		return ""
	}
	return outputScheme.FindString(output) + "..."
}
