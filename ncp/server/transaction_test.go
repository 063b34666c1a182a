package server

import (
	"os"
	"path/filepath"
	"testing"

	"ncpd/ncp"
)

// bookkeepers returns two stations, and their handles of the transactional file SYS:T.DBF.
func bookkeepers(t *testing.T) (a, b *testStation, ofA, ofB []byte, wantFile func(string)) {
	r := newRig(t)
	path := filepath.Join(r.sys, "T.DBF")
	check(t, os.WriteFile(path, []byte("0123"), 0o644))
	a, b = r.login("SUPERVISOR"), r.login("SUPERVISOR")
	a.must(79, 0x10, 0, 0, "SYS:T.DBF")
	a.must(70, 0x80, 0, 0, "SYS:T.DBF")
	return a, b, a.openPath("SYS:T.DBF", 3), b.openPath("SYS:T.DBF", 3), func(want string) {
		t.Helper()
		if got, _ := os.ReadFile(path); string(got) != want {
			t.Fatalf("the file has %q, want %q", got, want)
		}
	}
}

func (s *testStation) lockByte(handle []byte, at uint32) ncp.Code {
	return s.code(26, 1, handle, at, uint32(1), uint16(0))
}

func (s *testStation) unlockByte(handle []byte, at uint32) { s.must(30, 0, handle, at, uint32(1)) }

func TestLocksBeginAndEndATransaction(t *testing.T) {
	a, b, file, theirs, wantFile := bookkeepers(t)
	a.want(0, a.lockByte(file, 0))
	a.want(0, a.writeText(file, 0, "a"))
	a.unlockByte(file, 0)
	a.must(24)
	wantFile("a123")

	b.want(0, b.lockByte(theirs, 1))
	b.want(0, b.writeText(theirs, 1, "b"))
	b.disconnect()
	wantFile("a123")
}

func TestAThresholdSparesTheFirstLocks(t *testing.T) {
	a, _, file, _, wantFile := bookkeepers(t)
	a.must(34, 8, 0, 1)
	a.want(0, a.lockByte(file, 0))
	a.want(0, a.writeText(file, 0, "a"))
	a.want(0, a.lockByte(file, 1))
	a.want(0, a.writeText(file, 1, "b"))
	a.must(25)
	wantFile("a123")
}

func TestLocksOutlastTheirReleaseUntilTheEnd(t *testing.T) {
	a, b, file, theirs, wantFile := bookkeepers(t)
	a.want(0, a.lockByte(file, 0))
	a.want(0xFE, a.code(34, 1))
	a.want(0xFF, a.code(34, 1))
	a.want(0, a.writeText(file, 0, "a"))
	a.unlockByte(file, 0)
	a.must(66, 0, file)
	if b.lockByte(theirs, 0) == 0 {
		t.Fatal("another station has locked what may yet be undone")
	}
	a.must(34, 4, a.must(34, 2))
	b.want(0, b.lockByte(theirs, 0))
	wantFile("a123")
}

func TestOnlyAnOperatorTurnsTrackingOff(t *testing.T) {
	a, _, file, _, wantFile := bookkeepers(t)
	a.want(ncp.ErrFailure, a.code(34, 0))
	a.want(ncp.ErrNoConsoleRights, a.rig.login("ALICE").code(23, 207))
	a.must(23, 207)
	a.want(ncp.ErrTrackingDisabled, a.code(34, 0))
	a.must(34, 1)
	a.want(0, a.writeText(file, 0, "a"))
	a.want(ncp.ErrTrackingDisabled, a.code(34, 3))
	wantFile("a123")
}

func TestSalvageCalls(t *testing.T) {
	s := newRig(t).login("SUPERVISOR")
	dir, first := s.must(22, 18, 0, 0, "SYS:PUBLIC")[0], le32(0xFFFFFFFF)
	for _, name := range []string{"A", "B", "C", "D"} {
		file := s.createPath("SYS:PUBLIC/" + name)
		s.want(0, s.writeText(file, 0, name))
		s.must(66, 0, file)
		s.must(68, dir, 0, name)
	}
	a := s.must(22, 27, dir, first)[:4]
	b := s.must(22, 27, dir, a)[:4]
	s.must(22, 28, dir, a, "A", "X")
	s.want(0xFE, s.code(22, 28, dir, b, "B", "X"))
	s.must(22, 29, dir, b)

	scan := func() ([]byte, ncp.Code) { return s.call(87, 16, 0, 0, le32(0xFFF), first, 0, le32(dir), 0, 0) }
	c, _ := scan()
	s.must(87, 17, 0, 0, c[:4], c[12:20], "Y")
	d, _ := scan()
	s.must(87, 18, 0, 0, d[:4], d[12:20])
	_, code := scan()
	s.want(ncp.ErrFailure, code)
	for name, want := range map[string]string{"X": "A", "Y": "C"} {
		if got, _ := os.ReadFile(filepath.Join(s.rig.sys, "PUBLIC", name)); string(got) != want {
			t.Errorf("%s has %q", name, got)
		}
	}
}
