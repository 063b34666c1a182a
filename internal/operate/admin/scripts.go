package admin

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"ncpd/internal/files/lock"
	"ncpd/internal/files/volume"
	"ncpd/internal/host/hosttext"
	"ncpd/internal/loginscript"
	"ncpd/ncp"
)

// The actions on login scripts. ShowScript takes a user's name, or "" for the system's script.
var (
	ShowScript = action("script/show", reads, inConsole, whileServing((*Admin).showScript))
	SaveScript = action("script/save", changes, inConsole, whileServing((*Admin).saveScript))
)

const maxScript = loginscript.MaxSize

// savingScript makes the check of a version and the write one step.
var savingScript sync.Mutex

// A LoginScript has lines that end in LF, whatever its file has.
type LoginScript struct {
	User    string // empty for the system's
	Path    string
	Script  string `admin:"secret"`
	Version string `admin:"secret"` // as shown; saving refuses to replace any other

	Faults []loginscript.Fault `admin:"secret"` // of the saved script; they do not keep it from being saved
}

// scriptUser has a lock table of its own, so saveScript looks at the stations' itself.
func scriptUser() volume.User {
	u := volume.Operator
	u.Locks = new(lock.Table).Station(0)
	return u
}

func (a *Admin) scriptPath(user string) (p volume.Path, owner ncp.ObjectID, exists bool, err error) {
	name := "SYS:PUBLIC/NET$LOG.DAT"
	if user != "" {
		o, err := users.find(a, user)
		if err != nil {
			return p, 0, false, err
		}
		name, owner = fmt.Sprintf("SYS:MAIL/%X/LOGIN", uint32(o.ID)), o.ID
	}
	p, exists, err = a.findPath(name)
	return p, owner, exists, err
}

func (a *Admin) showScript(user string) (LoginScript, error) {
	p, _, exists, err := a.scriptPath(user)
	if err != nil {
		return LoginScript{}, err
	}
	var saved []byte
	if exists {
		file, _, err := scriptUser().Open(p, everyFile, volume.Read)
		if err == nil {
			saved, err = io.ReadAll(io.NewSectionReader(file, 0, maxScript+1))
			err = errors.Join(err, file.Close())
		}
		if err != nil {
			return LoginScript{}, fmt.Errorf("cannot read %s: %w: check the file on the host", p.Spelled(), err)
		}
	}
	if len(saved) > maxScript {
		return LoginScript{}, fmt.Errorf("%s has over %d KiB: edit it from a station", p.Spelled(), maxScript>>10)
	}
	text, _, _ := strings.Cut(strings.TrimPrefix(string(saved), "\uFEFF"), "\x1a")
	version := sha256.Sum256(fmt.Appendf(nil, "%s\n%s", p.String(), saved)) // the path tells a user from a later one of that name
	faults, err := loginscript.Check(saved, a.CodePage)
	if err != nil {
		faults = []loginscript.Fault{{Line: 1, Message: "Cannot check the file: " + err.Error() + "."}}
	}
	return LoginScript{user, p.Spelled(), strings.ReplaceAll(a.CodePage.Decode(text), "\r\n", "\n"), fmt.Sprintf("%.8x", version), faults}, nil
}

// saveScript writes in place, so that the file keeps its trustees and attributes.
func (a *Admin) saveScript(s LoginScript) (None, error) {
	dos, err := hosttext.DOS(s.Script, a.CodePage)
	if err != nil {
		return None{}, err
	}
	if len(dos) > maxScript {
		return None{}, fmt.Errorf("a login script can have up to %d KiB: move a part to a file that it INCLUDEs", maxScript>>10)
	}
	savingScript.Lock()
	defer savingScript.Unlock()
	old, err := a.showScript(s.User)
	if err != nil {
		return None{}, err
	}
	if old.Version != s.Version {
		return None{}, fmt.Errorf("somebody has changed %s since you opened it: copy your text, and open it again", old.Path)
	}
	p, owner, exists, err := a.scriptPath(s.User)
	for _, open := range a.Server.Opens() {
		if open.Path == p.String() {
			return None{}, fmt.Errorf("connection %d has %s open: try again in a moment", open.Connection, old.Path)
		}
	}
	if err == nil && owner != 0 {
		err = a.Volumes.EnsureMail(owner)
	}
	if err == nil {
		err = overwrite(p, exists, dos)
	}
	if err != nil {
		return None{}, fmt.Errorf("cannot write %s: %w: see that it is not flagged read-only, and that its directory is there", old.Path, err)
	}
	return None{}, nil
}

func overwrite(p volume.Path, exists bool, content string) (err error) {
	var file *volume.File
	if exists {
		file, _, err = scriptUser().Open(p, everyFile, volume.Write)
	} else {
		file, _, err = scriptUser().Create(p, 0, false)
	}
	if err != nil {
		return err
	}
	if _, err = file.WriteAt([]byte(content), 0); err == nil {
		err = file.Truncate(int64(len(content)))
	}
	return errors.Join(err, file.Close())
}
