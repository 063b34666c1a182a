// Package admin holds every operator action, once. A command runs an action in
// its own process or, through a Unix socket, in the running server.
//
// Names and texts are UTF-8 here, and errors are worded for the operator.
package admin

import (
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"ncpd/bindery"
	"ncpd/internal/account"
	"ncpd/internal/account/accounting"
	"ncpd/internal/codepage"
	"ncpd/internal/files/volume"
	"ncpd/internal/printing"
	"ncpd/internal/printing/printers"
	"ncpd/internal/spx"
	"ncpd/internal/store"
	"ncpd/ipx"
	"ncpd/ncp"
	"ncpd/ncp/server"
	"ncpd/qms"
)

// An Admin acts on one server's data, with a supervisor's rights.
type Admin struct {
	Dir        string // the data folder
	Store      *store.Store
	Bindery    *bindery.Bindery
	Queues     *qms.Engine
	Printers   *printers.Table
	Volumes    *volume.Set
	Location   *time.Location // of the stations' clocks
	CodePage   codepage.Page
	Gate       *account.Gate
	Passes     *Passes
	Accounting *accounting.Books

	// These are nil when no server runs.
	Printer *printing.Scheduler
	Server  *server.Server
	Router  *ipx.Router
	SPX     *spx.Listener
	Links   func() []LinkInfo
	Log     *slog.Logger // of changes

	BackupProblem atomic.Pointer[string] // why the last scheduled backup failed, or nil
	packing       sync.Mutex             // held by the backup that is running
}

func (a *Admin) view() bindery.View { return a.Bindery.As(ncp.Supervisor) }

func (a *Admin) now() time.Time { return time.Now().In(a.Location) }

func (a *Admin) change(f func(bindery.Editor) error) error {
	return a.Bindery.Change(ncp.Supervisor, f)
}

// ref spells a name as a station would.
func (a *Admin) ref(kind ncp.ObjectType, name string) (bindery.Ref, error) {
	dos, err := a.CodePage.Encode(a.CodePage.Upper(name))
	return bindery.Ref{Type: kind, Name: bindery.NameOf(dos)}, err
}

// nameOf returns an object's name, or its ID if it is gone.
func (a *Admin) nameOf(id ncp.ObjectID) string {
	o, err := a.view().Get(id)
	if err != nil {
		return id.String()
	}
	return a.CodePage.Decode(o.Name)
}

// memberNames lists an object's set.
func (a *Admin) memberNames(holder ncp.ObjectID, set string) []string {
	return mapped(a.members(holder, set), a.nameOf)
}

// explainNew words a refusal to make an object.
func explainNew(what, name string, err error) error {
	switch {
	case errors.Is(err, ncp.ErrObjectExists):
		return fmt.Errorf("there is already a %s %q: choose another name", what, name)
	case errors.Is(err, ncp.ErrBadName), errors.Is(err, ncp.ErrWildcard):
		return fmt.Errorf(`%q cannot name a %s: use 1 to 47 characters, without spaces or / \ : ; , * ?`, name, what)
	case errors.Is(err, ncp.ErrNoMemory):
		return fmt.Errorf("there is no room for another %s: remove one that is not needed", what)
	}
	return err
}
