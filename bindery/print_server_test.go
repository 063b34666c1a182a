package bindery

import (
	"errors"
	"testing"

	"ncpd/ncp"
)

func TestThePrintServerFollowsTheServersName(t *testing.T) {
	f := newFixture(t)
	must := func(change func(Editor) error) {
		t.Helper()
		if err := f.Change(ncp.Supervisor, change); err != nil {
			t.Fatal(err)
		}
	}
	rename := func(name string) {
		must(func(e Editor) error { return renameServer(e, name) })
	}
	has := func(name string, builtIn bool) {
		t.Helper()
		wantList(t, f.scan(ncp.Supervisor, ncp.TypePrintServer, name+"*"), name)
		o := f.PrintServer()
		if o.Name != name || o.BuiltIn() != builtIn || !f.As(f.id(alice)).BelongsTo(o.ID, PrintServerUsers) {
			t.Fatalf("the print server is %+v", o)
		}
		wantList(t, f.members(o.Ref(), PrintServerOperators), ncp.Supervisor)
	}
	has("OFFICE", true)
	if err := f.Change(ncp.Supervisor, func(e Editor) error { return e.Delete(f.PrintServer().Ref()) }); !errors.Is(err, ncp.ErrNoObjectDeleteRights) {
		t.Errorf("deleting it: %v", err)
	}
	rename("ANNEX")
	has("ANNEX", true)

	jet := Ref{ncp.TypePrintServer, NameOf("JET")}
	must(func(e Editor) error { _, err := e.Create(jet, 0, 0x31); return err })
	rename("JET")
	has("JET", false)
	wantList(t, f.scan(ncp.Supervisor, ncp.TypePrintServer, "*"), "JET")
	must(func(e Editor) error { return e.Delete(jet) })
	has("JET", true)
	must(func(e Editor) error { _, err := e.Create(jet, 0, 0x31); return err })
	has("JET", false)
}

func renameServer(e Editor, name string) error {
	roles := e.printServerRoles()
	return errors.Join(e.nameServer(name), e.keepPrintServer(roles))
}

func TestThePrintServerKeepsItsRoles(t *testing.T) {
	f := newFixture(t)
	named := func(name string) Ref { return Ref{ncp.TypePrintServer, NameOf(name)} }
	create := func(ref Ref) func(Editor) error {
		return func(e Editor) error { _, err := e.Create(ref, 0, 0x31); return err }
	}
	queue, own := Ref{ncp.TypePrintQueue, NameOf("RUSH")}, named("OFFICE")
	for _, change := range []func(Editor) error{
		func(e Editor) error {
			return errors.Join(create(queue)(e), e.Enlist(queue, queueServers, 0x31, own),
				e.RemoveMember(own, NameOf(PrintServerUsers), everyone()), e.AddMember(own, NameOf(PrintServerOperators), alice))
		},
		create(own),
		func(e Editor) error { return e.Delete(own) },
		create(own),
		func(e Editor) error { return e.Rename(own, NameOf("OLD")) },
		create(named("JET")),
		func(e Editor) error { return renameServer(e, "JET") },
		func(e Editor) error { return renameServer(e, "ANNEX") },
	} {
		if err := f.Change(ncp.Supervisor, change); err != nil {
			t.Fatal(err)
		}
		o := f.PrintServer()
		wantList(t, f.members(o.Ref(), PrintServerUsers))
		wantList(t, f.members(o.Ref(), PrintServerOperators), ncp.Supervisor, f.id(alice))
		if !f.As(o.ID).BelongsTo(f.id(queue), queueServers) {
			t.Fatalf("%+v does not serve the queue", o)
		}
	}
}
