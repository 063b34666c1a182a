package volume

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"ncpd/ncp"
)

func numberedFiles(dir string, count int) (names []string) {
	for i := range count {
		names = append(names, fmt.Sprintf("%s/f%05d.dat", dir, i))
	}
	return names
}

func TestSearchMeetsEachFileOnceWhileTheFolderChanges(t *testing.T) {
	for name, step := range map[string]func(f *fixture, found string){
		"erase":  func(f *fixture, found string) { f.ok(supervisor.Erase(f.at("D/"+found), 0)) },
		"rename": func(f *fixture, found string) { f.ok(supervisor.Rename(f.at("D/"+found), 0, f.at("D/Z*.*"))) },
		"create": func(f *fixture, found string) {
			f.ok(f.tryCreate(supervisor, "D/"+newAlphabet(437).renamed("A*.NEW", found), false))
		},
		"host": func(f *fixture, found string) { f.put("D/" + newAlphabet(437).renamed("A*.NEW", found)) },
		"nest": func(f *fixture, _ string) { f.list(supervisor, "D/*", 0) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, numberedFiles("D", 20)...)
			at := Start
			for i := range 20 {
				info, next, err := supervisor.Search(f.at("D/*.DAT"), 0, at)
				f.ok(err)
				equal(t, info.Name, fmt.Sprintf("F%05d.DAT", i))
				step(f, info.Name)
				at = next
			}
			_, _, err := supervisor.Search(f.at("D/*.DAT"), 0, at)
			f.is(err, ncp.ErrFailure)
		})
	}
}

// putUnnoticed adds a file as if within one tick of a coarse clock.
func (f *fixture) putUnnoticed(dir, name string) {
	before, err := os.Stat(f.host(dir))
	f.ok(err)
	f.put(dir + "/" + name)
	f.ok(os.Chtimes(f.host(dir), time.Time{}, before.ModTime()))
}

func TestHostChangesShowUp(t *testing.T) {
	f := newFixture(t, "D/a")
	equal(t, f.list(supervisor, "D/*", 0), "A")
	f.putUnnoticed("D", "b")
	equal(t, f.list(supervisor, "D/*", 0), "A B")
	f.ok(os.Remove(f.host("D/a")))
	f.ok(os.WriteFile(f.host("D/b"), []byte("longer"), 0o666))
	equal(t, f.list(supervisor, "D/*", 0), "B")
	equal(t, f.info("D/B", 0).Size, 6)
}

func TestLargeFolderIsNotReadForEachName(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, numberedFiles("D", 2*cheapToRead)...)
		dir, err := f.at("D").walk()
		f.ok(err)
		for i := range 50 {
			f.ok(f.tryOpen(supervisor, fmt.Sprintf("D/F%05d.DAT", i), Read))
			f.is(f.tryOpen(supervisor, "D/MISSING", Read), ncp.ErrFailure)
			f.ok(f.tryCreate(supervisor, fmt.Sprintf("D/N%d", i), false))
		}
		equal(t, dir.reads, 1)

		f.putUnnoticed("D", "lower")
		f.ok(f.tryOpen(supervisor, "D/LOWER", Read))
		f.putUnnoticed("D", "Mixed")
		time.Sleep(clockGrain)
		f.ok(f.tryOpen(supervisor, "D/MIXED", Read))
		f.putUnnoticed("D", "Late")
		time.Sleep(maxListingAge)
		f.ok(f.tryOpen(supervisor, "D/LATE", Read))
	})
}

func TestCacheIsBoundedAndKeepsSearchedListings(t *testing.T) {
	f := newFixture(t, "D/a", "D/b")
	v := f.volumes[0]
	_, at, err := supervisor.Search(f.at("D/*"), 0, Start)
	f.ok(err)
	f.ok(supervisor.Erase(f.at("D/A"), 0))
	for i := range maxCachedNames / 50 {
		v.listings.resized(v.listings.get(f.at(fmt.Sprint(i))), 100)
	}
	if names := v.listings.searched.names + v.listings.others.names; names > maxCachedNames {
		t.Errorf("%d names are cached", names)
	}
	info, _, err := supervisor.Search(f.at("D/*"), 0, at)
	f.ok(err)
	equal(t, info.Name, "B")
}

func TestDirectoryNumbersInUseAreKept(t *testing.T) {
	f := newFixture(t)
	outer := f.Number(f.Login())
	for i := range maxNumbered + 100 {
		inner := f.Login().child(fmt.Sprint(i))
		for number, want := range map[uint16]Path{f.Number(inner): inner, outer: f.Login()} {
			got, err := f.Numbered(number)
			f.ok(err)
			equal(t, got, want)
		}
	}
	equal(t, len(f.numbers.byPath), maxNumbered)
	_, err := f.Numbered(0)
	f.is(err, ncp.ErrFailure)
}

func TestStationsShareFolders(t *testing.T) {
	f := newFixture(t, "A/keep", "B/keep")
	var stations sync.WaitGroup
	for i := range 8 {
		dirs := []string{"A", "B", "A"}[i%2:]
		from, to := f.at(fmt.Sprint(dirs[0], "/F", i)), f.at(fmt.Sprint(dirs[1], "/F", i))
		stations.Go(func() {
			for range 50 {
				err := errors.Join(closed(supervisor.Create(from, 0, false)), supervisor.Rename(from, 0, to))
				_, _, found := supervisor.Search(to, 0, Start)
				if err := errors.Join(err, found, supervisor.Erase(to, 0)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	stations.Wait()
	equal(t, f.list(supervisor, "A/*", 0)+f.list(supervisor, "B/*", 0), "KEEPKEEP")
}

func BenchmarkOpenAmong50000(b *testing.B) {
	f := newFixture(b, numberedFiles("D", 50_000)...)
	f.ok(f.tryOpen(supervisor, "D/F00000.DAT", Read))
	for b.Loop() {
		f.ok(f.tryOpen(supervisor, "D/F31337.DAT", Read))
	}
}

func TestSearchByNumberGoesOnAfterAFolderAboveIsRenamed(t *testing.T) {
	for name, rename := range map[string]func(*fixture){
		"by a station": func(f *fixture) { f.ok(supervisor.RenameDirectory(f.at("D"), []byte("E"))) },
		"on the host":  func(f *fixture) { f.moveOnHost("D", "E") },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, "D/SUB/Z")
			for _, name := range []string{"Y", "B", "A"} { // not the order in which a folder is read
				f.ok(f.tryCreate(supervisor, "D/SUB/"+name, false))
			}
			number, err := f.NumberOf(supervisor, f.at("D/SUB"))
			f.ok(err)
			met, after := "", BeforeFirst
			for i := range 5 {
				if i == 2 {
					rename(f)
				}
				u := f.byNumber(number)
				f.ok(u.List(u.Reached.LongFilter("*"), 0, after, func(info Info, at uint32) bool {
					met, after = met+info.Name, at
					return false
				}))
			}
			equal(t, met, "ZYBA")
		})
	}
}
