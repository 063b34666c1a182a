package volume

import (
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"
)

func (f *fixture) snapshot() *Snapshot {
	s, err := f.TakeSnapshot(f.TempDir(), []string{f.host("PDF")}, func(func()) error { return nil })
	f.ok(err)
	return s
}

// hostTree returns SYS's files and folders, as a snapshot must have them.
func (f *fixture) hostTree() map[string]string {
	tree := map[string]string{}
	f.ok(fs.WalkDir(os.DirFS(f.host("")), ".", func(name string, e fs.DirEntry, err error) error {
		if name == BinFolder {
			return fs.SkipDir
		}
		if tree[name] = ""; err == nil && !e.IsDir() {
			tree[name] = f.onHost(name)
		}
		return err
	}))
	return tree
}

// wantTree reads a snapshot, and calls between before the listing and before each file.
func (f *fixture) wantTree(s *Snapshot, want map[string]string, between func()) {
	f.Helper()
	between()
	entries, err := s.List(f.Context(), f.at(""))
	f.ok(err)
	got := map[string]string{}
	for _, e := range entries {
		if got[e.Name] = ""; e.Mode.IsRegular() {
			between()
			f.ok(s.Read(f.at(""), e, func(e Entry, content io.Reader) error {
				between()
				data, err := io.ReadAll(content)
				got[e.Name] = string(data)
				return err
			}))
		}
	}
	f.ok(s.Close())
	if !maps.Equal(got, want) {
		f.Fatalf("got  %.20q\nwant %.20q", got, want)
	}
}

func TestASnapshotIgnoresWhatStationsDoLater(t *testing.T) {
	f := newFixture(t, "A/1", "A/2", "B/1", "B/A/3", "C/2")
	random := rand.New(rand.NewPCG(3, 4))
	pick := func(names ...string) string { return names[random.IntN(len(names))] }
	dir := func() string { return pick("A", "B", "C", "D", `A\B`, `B\A`) }
	file := func() Path { return f.at(dir() + `\` + pick("1", "2", "3")) }
	scribble := func(file *File, _ Info, err error) {
		if err == nil {
			f.scribble(random, file)
			f.ok(file.Close())
		}
	}
	// Many of these are refused, for lack of the file or the directory.
	changes := []func(){
		func() { scribble(supervisor.Open(file(), 0, Write)) },
		func() { scribble(supervisor.Create(file(), 0, true)) },
		func() { _ = supervisor.Erase(file(), 0) },
		func() { _ = supervisor.Rename(file(), 0, file()) },
		func() { _ = supervisor.MakeDirectory(f.at(dir()), AllRights) },
		func() { _ = supervisor.RemoveDirectory(f.at(dir())) },
		func() { _ = supervisor.RenameDirectory(f.at(dir()), []byte(pick("A", "B", "C", "D"))) },
		func() {
			in := f.at(dir())
			if e, err := supervisor.NextErased(in, 0); err == nil {
				_ = supervisor.Recover(in, e.Number, nil)
			}
		},
	}
	for range 40 {
		want := f.hostTree()
		f.wantTree(f.snapshot(), want, func() {
			for range 3 {
				changes[random.IntN(len(changes))]()
			}
		})
	}
}

func TestASnapshotHasNoHalfOfATransaction(t *testing.T) {
	f := newFixture(t, "A.DBF", "A.NTX")
	u, random := f.tracking("A.DBF", "A.NTX"), rand.New(rand.NewPCG(5, 6))
	data, index := f.openAs(u, "A.DBF"), f.openAs(u, "A.NTX")
	for round := range 20 {
		want := f.hostTree()
		f.ok(u.Tracker.Begin(1))
		f.scribble(random, data, index)
		s := f.snapshot()
		f.scribble(random, data, index)
		if round%2 == 0 {
			f.ok(u.Tracker.Abort())
		} else {
			_, err := u.Tracker.End()
			f.ok(err)
		}
		f.wantTree(s, want, func() {})
	}
	f.ok(data.Close())
	f.ok(index.Close())
}

// tick lets the host's coarse clock for files pass the present.
func tick() { time.Sleep(20 * time.Millisecond) }

func TestASnapshotBearsPrintingLinksAndDatesAhead(t *testing.T) {
	f := newFixture(t, "PDF/old.pdf", "REAL/SUB/A")
	f.ok(os.Chtimes(f.host("REAL/SUB/A"), time.Time{}, time.Now().Add(30*time.Millisecond)))
	want := f.hostTree()
	want["LINK"] = ""
	f.put("PDF/.new.pdf.part")
	f.ok(os.Symlink("REAL", f.host("LINK")))
	s := f.snapshot()
	tick()
	f.put("PDF/.new.pdf.part")
	f.ok(os.Rename(f.host("PDF/.new.pdf.part"), f.host("PDF/new.pdf")))
	f.ok(supervisor.RenameDirectory(f.at(`LINK\SUB`), []byte("NEW")))
	f.wantTree(s, want, tick)
}

func TestAStationsWriteDoesNotHideTheHosts(t *testing.T) {
	f := newFixture(t, "A")
	s := f.snapshot()
	entries, err := s.List(f.Context(), f.at(""))
	f.ok(err)
	tick()
	f.put("A")
	file := f.open("A", Write)
	f.ok(writeAt(file, 0, "x"))
	f.ok(file.Close())
	a := entries[slices.IndexFunc(entries, func(e Entry) bool { return e.Name == "A" })]
	if s.Read(f.at(""), a, func(Entry, io.Reader) error { return nil }) == nil {
		t.Error("later bytes have passed for those of the moment")
	}
	f.ok(s.Close())
}
