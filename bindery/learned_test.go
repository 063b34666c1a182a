package bindery

import (
	"bytes"
	"fmt"
	"os"
	"testing"

	"ncpd/ncp"
)

var annex = Ref{ncp.TypeFileServer, NameOf("ANNEX")}

func fileServer(name, address string) Service {
	return Service{ncp.TypeFileServer, name, []byte(address)}
}

func (f *fixture) wantAddress(ref Ref, want string) {
	f.Helper()
	value, more, _, err := f.As(0).Read(ref, NameOf(netAddress), 1)
	if got := string(bytes.TrimRight(value[:], "\x00")); got != want || more || err != nil {
		f.Errorf("%v is at %q, more %v, %v; want %q", ref.Name, got, more, err, want)
	}
}

func TestLearnedServersAreReadableBeforeLogin(t *testing.T) {
	f := newFixture(t)
	f.Learn([]Service{fileServer("annex", "here"), fileServer("ANNEX", "twice"), fileServer("DEPOT", "there"), {0x47, "PRINTER", nil}})
	wantList(t, f.scan(0, ncp.TypeFileServer, "*"), "OFFICE", "ANNEX", "DEPOT")
	wantList(t, f.scan(0, ncp.AnyType, "*E?"), "ANNEX", "PRINTER")
	wantList(t, f.scan(0, ncp.TypeFileServer, "DEPOT"), "DEPOT")
	wantList(t, f.properties(0, annex, "*"), netAddress)
	f.wantAddress(annex, "here")
	id := f.id(annex)
	if o, err := f.As(0).Get(id); err != nil || o != (Object{id, ncp.TypeFileServer, "ANNEX", dynamic, 0x40, true}) || !o.Learned() || f.Server().Learned() {
		t.Errorf("by ID: %+v, %v", o, err)
	}
	view, all := f.As(0), Ref{ncp.TypeFileServer, NameOf("*")}
	if n := testing.AllocsPerRun(10, func() { _, _ = view.Scan(id, all); _ = readError(view, annex, netAddress, 1) }); n != 0 {
		t.Errorf("%v allocations", n)
	}

	f.Learn([]Service{fileServer("NEW", ""), fileServer("ANNEX", "moved")})
	wantList(t, f.scan(0, ncp.TypeFileServer, "*"), "OFFICE", "ANNEX", "NEW")
	f.wantAddress(annex, "moved")
	if f.id(annex) != id {
		t.Errorf("its ID changed from %v to %v", id, f.id(annex))
	}
}

func TestLearningWritesNothing(t *testing.T) {
	f := newFixture(t)
	before, err := os.ReadFile(f.path)
	f.want(err, nil)
	var many []Service
	for i := range maxLearned + 1 {
		many = append(many, fileServer(fmt.Sprint("S", i), "there"))
	}
	f.Learn(many)
	if n := len(f.scan(0, ncp.TypeFileServer, "S*")); n != maxLearned {
		t.Errorf("%d were learned", n)
	}
	if after, err := os.ReadFile(f.path); err != nil || !bytes.Equal(before, after) {
		t.Errorf("the store changed: %v", err)
	}
	f.reopen()
	wantList(t, f.scan(0, ncp.TypeFileServer, "*"), "OFFICE")
}

func TestWhatIsNeverLearned(t *testing.T) {
	f := newFixture(t)
	f.want(f.Advertise([]byte("ours")), nil)
	before := f.scan(ncp.Supervisor, ncp.AnyType, "*")
	services := []Service{fileServer("OFFICE", "theirs"), fileServer("A*", ""), fileServer("A\x1b[2J", ""), fileServer("", "")}
	for _, kind := range []ncp.ObjectType{0, ncp.TypeUser, ncp.TypeGroup, ncp.TypePrintQueue, ncp.TypeJobQueue, typeArchiveQueue, ncp.AnyType} {
		services = append(services, Service{kind, "STRANGER", nil})
	}
	f.Learn(services)
	wantList(t, f.scan(ncp.Supervisor, ncp.AnyType, "*"), before...)
	f.wantAddress(f.Server().Ref(), "ours")
}

func TestChangesDoNotSeeLearnedObjects(t *testing.T) {
	f := newFixture(t)
	f.Learn([]Service{fileServer("ANNEX", "there")})
	id := f.id(annex)
	f.want(errorOf(f.As(0).Verify(annex, ClearText(""))), ncp.ErrFailure)
	f.edit(func(e Editor) {
		f.want(e.SetPassword(annex, "X"), ncp.ErrNoSuchObject)
		f.want(e.AddMember(alice, NameOf(SecurityEquals), annex), ncp.ErrNoSuchObject)
		f.want(e.Write(annex, NameOf(netAddress), 1, &Segment{}, false), ncp.ErrNoSuchObject)
		f.want(errorOf(e.Get(id)), ncp.ErrNoSuchObject)
		f.want(errorOf(e.Create(annex, 0, 0x30)), nil)
	})
	wantList(t, f.scan(0, ncp.TypeFileServer, "*"), "OFFICE", "ANNEX")
	f.want(readError(f.As(0), annex, netAddress, 1), ncp.ErrNoSuchProperty)
	f.want(errorOf(f.As(0).Get(id)), ncp.ErrNoSuchObject)

	f.edit(func(e Editor) { f.want(e.Delete(annex), nil) })
	f.wantAddress(annex, "there")
}

func TestLearnedIDsWrapPastThoseInUse(t *testing.T) {
	f := newFixture(t)
	f.Learn([]Service{fileServer("ANNEX", "")})
	f.learned.lastID = ncp.AnyObject - 2
	f.Learn([]Service{fileServer("LAST", ""), fileServer("WRAPPED", ""), fileServer("ANNEX", "")})
	wantList(t, f.scan(0, ncp.TypeFileServer, "*"), "OFFICE", "ANNEX", "WRAPPED", "LAST")
}
