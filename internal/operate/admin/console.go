package admin

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"ncpd/bindery"
	"ncpd/ncp"
)

// The actions of a running server's console.
var (
	ClearStation = action("station/clear", changes, inConsole, whileServing((*Admin).clearStation))
	Send         = action("send", changes, inConsole, whileServing((*Admin).send))
	AllowLogins  = action("logins", changes, inConsole, whileServing((*Admin).allowLogins))
)

// maxMessage is what the DOS shells show.
const maxMessage = 55

func whileServing[In, Out any](do func(*Admin, In) (Out, error)) func(*Admin, In) (Out, error) {
	return func(a *Admin, in In) (out Out, err error) {
		if a.Server == nil {
			return out, errors.New("no server is running on this data folder: start it with `ncpd serve`, or check --data")
		}
		return do(a, in)
	}
}

func (a *Admin) clearStation(connection uint32) (None, error) {
	if !a.Server.Clear(connection) {
		return None{}, fmt.Errorf("there is no connection %d: `ncpd station list` shows them", connection)
	}
	return None{}, nil
}

func (a *Admin) allowLogins(allowed bool) (None, error) {
	a.Server.AllowLogins(allowed)
	return None{}, nil
}

// A Message is for users, groups and connection numbers, or with none of them for everybody.
type Message struct {
	Text string
	To   []string
}

// send returns the connections that took the message.
func (a *Admin) send(m Message) ([]int, error) {
	text, err := a.CodePage.Encode(m.Text)
	if err != nil || text == "" || len(text) > maxMessage {
		return nil, fmt.Errorf("a station could not show that message: use 1 to %d characters of code page %d", maxMessage, a.CodePage)
	}
	var connections []int
	named := map[ncp.ObjectID]bool{}
	for _, name := range m.To {
		o, err := a.findAccount(name)
		if number, notNumber := strconv.Atoi(name); err != nil && notNumber == nil {
			connections = append(connections, number)
			continue
		} else if err != nil {
			return nil, err
		}
		named[o.ID] = true
		for _, member := range a.members(o.ID, bindery.GroupMembers) {
			named[member] = true
		}
	}
	reached := a.Server.Broadcast(text, func(connection int, user ncp.ObjectID) bool {
		return len(m.To) == 0 || named[user] || slices.Contains(connections, connection)
	})
	if len(reached) == 0 {
		return nil, errors.New("no station took the message: `ncpd station list` shows who is logged in")
	}
	return reached, nil
}
