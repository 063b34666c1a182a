package server

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"ncpd/ncp"
)

func padded(text string, size int) []byte {
	return append([]byte(text), make([]byte, size-len(text))...)
}

func (s *testStation) scan(kind ncp.ObjectType, pattern string) (names []string) {
	for last := ncp.AnyObject; ; {
		reply, code := s.call(23, 55, last, kind, pattern)
		if code != 0 {
			s.want(ncp.ErrNoSuchObject, code)
			return names
		}
		r := ncp.NewReader(reply)
		last, names = r.ID(), append(names, string(ncp.BeforeNUL(reply[6:54])))
	}
}

func TestObjectCalls(t *testing.T) {
	r := newRig(t)
	boss, alice, stranger := r.login("SUPERVISOR"), r.login("ALICE"), r.attach()
	const kind = ncp.ObjectType(0x1234)
	alice.want(ncp.ErrNoObjectCreateRights, alice.code(23, 50, 0, 0x31, kind, "THING"))
	boss.must(23, 50, 1, 0x31, kind, "thing")
	boss.want(ncp.ErrObjectExists, boss.code(23, 50, 0, 0x31, kind, "THING"))
	id := boss.objectID(kind, "THING")
	described := slices.Concat([]byte{0, 0, 0, byte(id), 0x12, 0x34}, padded("THING", 48))
	equal(t, "by ID", alice.must(23, 54, id), described)
	equal(t, "scanned", alice.must(23, 55, ncp.AnyObject, ncp.AnyType, "TH?N*"), append(described, 1, 0x31, 0))
	equal(t, "access to it", alice.must(23, 72, id), []byte{0x11})
	if got := alice.scan(ncp.TypeUser, "*"); !slices.Equal(got, []string{"SUPERVISOR", "ALICE", "BOB"}) {
		t.Errorf("users %q", got)
	}
	if got := stranger.scan(ncp.AnyType, "*"); !slices.Equal(got, []string{"TEST"}) {
		t.Errorf("a stranger sees %q", got)
	}
	boss.must(23, 56, 0x33, kind, "THING")
	alice.want(ncp.ErrNoSuchObject, alice.code(23, 54, id))
	boss.must(23, 52, kind, "THING", "other")
	if boss.objectID(kind, "OTHER") != id {
		t.Error("renaming changed the ID")
	}
	boss.must(23, 51, kind, "OTHER")
	boss.want(ncp.ErrNoSuchObject, boss.code(23, 54, id))
}

func TestItemPropertyCalls(t *testing.T) {
	r := newRig(t)
	boss, alice := r.login("SUPERVISOR"), r.login("ALICE")
	first, second := bytes.Repeat([]byte{1}, 128), bytes.Repeat([]byte{2}, 128)
	boss.must(23, 57, ncp.TypeUser, "BOB", 0, 0x31, "notes")
	alice.want(ncp.ErrNoPropertyWriteRights, alice.code(23, 62, ncp.TypeUser, "BOB", 1, 0, "NOTES", first))
	boss.must(23, 62, ncp.TypeUser, "BOB", 1, 0xFF, "NOTES", first)
	boss.must(23, 62, ncp.TypeUser, "BOB", 2, 0, "NOTES", second)
	equal(t, "segment 1", alice.must(23, 61, ncp.TypeUser, "BOB", 1, "NOTES"), append(first, 0xFF, 0))
	equal(t, "segment 2", alice.must(23, 61, ncp.TypeUser, "BOB", 2, "NOTES"), append(second, 0, 0))
	alice.want(ncp.ErrNoSuchSegment, alice.code(23, 61, ncp.TypeUser, "BOB", 3, "NOTES"))
	found := alice.must(23, 60, ncp.TypeUser, "BOB", uint32(0xFFFFFFFF), "N*")
	equal(t, "name, flags and security", found[:18], append(padded("NOTES", 16), 0, 0x31))
	equal(t, "has a value, and no more follow", found[22:], []byte{0xFF, 0})
	alice.want(ncp.ErrNoSuchProperty, alice.code(23, 60, ncp.TypeUser, "BOB", found[18:22], "N*"))
	boss.must(23, 59, ncp.TypeUser, "BOB", 0x32, "NOTES")
	alice.want(ncp.ErrNoPropertyReadRights, alice.code(23, 61, ncp.TypeUser, "BOB", 1, "NOTES"))
	boss.must(23, 58, ncp.TypeUser, "BOB", "NO*")
	boss.want(ncp.ErrNoSuchProperty, boss.code(23, 61, ncp.TypeUser, "BOB", 1, "NOTES"))
}

func TestSetCalls(t *testing.T) {
	boss := newRig(t).login("SUPERVISOR")
	set := []any{ncp.TypeUser, "BOB", "FRIENDS"}
	on := func(call int, member string) ncp.Code {
		return boss.code(23, slices.Concat([]any{call}, set, []any{ncp.TypeGroup, member})...)
	}
	boss.must(23, 57, ncp.TypeUser, "BOB", 2, 0x31, "FRIENDS")
	var ids ncp.Writer
	for i := range 40 {
		name := fmt.Sprint("G", i)
		boss.must(23, 50, 0, 0x31, ncp.TypeGroup, name)
		boss.want(0, on(65, name))
		ids.ID(boss.objectID(ncp.TypeGroup, name))
	}
	boss.want(ncp.ErrMemberExists, on(65, "G0"))
	equal(t, "first page", boss.must(23, append([]any{76, ncp.AnyObject}, set...)...), append([]byte{0, 32}, ids[:128]...))
	equal(t, "second page", boss.must(23, append([]any{76, []byte(ids[124:128])}, set...)...), append([]byte{0, 8}, ids[128:]...))
	equal(t, "segment 2", boss.must(23, 61, ncp.TypeUser, "BOB", 2, "FRIENDS"), append(padded(string(ids[128:]), 128), 0, 2))
	boss.want(0, on(67, "G0"))
	boss.want(0, on(66, "G0"))
	boss.want(ncp.ErrNoSuchMember, on(67, "G0"))
	boss.must(23, 51, ncp.TypeGroup, "G1")
	equal(t, "after a member was deleted", boss.must(23, 61, ncp.TypeUser, "BOB", 1, "FRIENDS")[:128], ids[8:136])
}

func TestEquivalenceManagersAndOperators(t *testing.T) {
	r := newRig(t)
	boss, alice, bob := r.login("SUPERVISOR"), r.login("ALICE"), r.login("BOB")
	bob.want(ncp.ErrFailure, bob.code(23, 73))
	bob.want(ncp.ErrNoConsoleRights, bob.code(23, 200))
	boss.must(23, 65, ncp.TypeUser, "SUPERVISOR", "MANAGERS", ncp.TypeUser, "BOB")
	boss.must(23, 65, ncp.TypeFileServer, "TEST", "OPERATORS", ncp.TypeUser, "BOB")
	bob.must(23, 73)
	bob.must(23, 200)
	promote := []any{65, ncp.TypeUser, "ALICE", "SECURITY_EQUALS", ncp.TypeUser, "SUPERVISOR"}
	alice.want(ncp.ErrNoPropertyWriteRights, alice.code(23, promote...))
	boss.must(23, promote...)
	equal(t, "access", alice.must(23, 70), []byte{0x33, 0, 0, 0, byte(alice.id)})
}

func TestClosedBinderyOpensWhenItsCloserGoes(t *testing.T) {
	r := newRig(t)
	boss, alice := r.login("SUPERVISOR"), r.login("ALICE")
	alice.want(ncp.ErrFailure, alice.code(23, 68))
	for _, reopen := range []func(){func() { boss.must(23, 69) }, boss.disconnect} {
		boss.must(23, 68)
		alice.want(ncp.ErrBinderyLocked, alice.code(23, 53, ncp.TypeUser, "BOB"))
		reopen()
		alice.must(23, 53, ncp.TypeUser, "BOB")
	}
}

func TestReadsFromMemoryAllocateNothing(t *testing.T) {
	r := newRig(t)
	queue := r.addQueue("LASER")
	s := r.jobServer("BOB", queue)
	for name, n := range map[string]float64{
		"time":       s.allocations(20),
		"property":   s.allocations(23, 61, ncp.TypeGroup, "EVERYONE", 1, "GROUP_MEMBERS"),
		"object ID":  s.allocations(23, 53, ncp.TypeUser, "ALICE"),
		"empty poll": s.allocations(23, 124, queue, uint16(0xFFFF)),
	} {
		if n != 0 {
			t.Errorf("%s: %v allocations", name, n)
		}
	}
}
