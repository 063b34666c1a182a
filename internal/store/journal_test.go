package store

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// stillTime stops the clock, so that a store rests only when the test sleeps.
func stillTime(t *testing.T, test func(t *testing.T, s *Store, path string)) {
	synctest.Test(t, func(t *testing.T) {
		path := newPath(t)
		s := open(t, path)
		defer s.Close()
		check(t, s.Update(put("a", "1"))) // the first goes to the file
		test(t, s, path)
	})
}

// crashed copies a store as a killed server would leave it.
func crashed(t *testing.T, path string) string {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS(filepath.Dir(path))))
	return filepath.Join(dir, filepath.Base(path))
}

func wantStored(t *testing.T, path, want string) {
	t.Helper()
	s := open(t, path)
	defer s.Close()
	if got := contents(t, s); got != want {
		t.Errorf("the store has %.80q, want %.80q", got, want)
	}
}

func readFile(t *testing.T, path string) []byte {
	data, err := os.ReadFile(path)
	check(t, err)
	return data
}

func spoilJournal(t *testing.T, path string, spoil func([]byte) []byte) {
	check(t, os.WriteFile(path+JournalSuffix, spoil(readFile(t, path+JournalSuffix)), 0o600))
}

func TestTheJournalAloneKeepsCloseCommits(t *testing.T) {
	stillTime(t, func(t *testing.T, s *Store, path string) {
		before := readFile(t, path)
		check(t, errors.Join(s.Update(put("b", "old")), s.Update(put("b", "2")), s.Update(put("empty", ""))))
		check(t, s.Update(func(tx *Tx) error {
			tx.Delete(testBucket, []byte("a"))
			return nil
		}))
		if !bytes.Equal(before, readFile(t, path)) {
			t.Error("the file was written")
		}
		for key, want := range map[string][]byte{"a": nil, "b": []byte("2"), "empty": {}} {
			if got, err := s.Read(testBucket, []byte(key)); !bytes.Equal(got, want) || (got == nil) != (want == nil) || err != nil {
				t.Errorf("%s is %q, %v", key, got, err)
			}
		}
		wantStored(t, crashed(t, path), "b=2 empty=")
		copied := newPath(t)
		check(t, s.CopyTo(copied))
		wantStored(t, copied, "b=2 empty=")
	})
}

func TestTheFileStandsAloneAtRestAndAfterClosing(t *testing.T) {
	stillTime(t, func(t *testing.T, s *Store, path string) {
		check(t, s.Update(put("b", "2")))
		time.Sleep(restAfter + 1)
		rested := crashed(t, path)
		check(t, os.Remove(rested+JournalSuffix))
		wantStored(t, rested, "a=1 b=2")

		check(t, errors.Join(s.Update(put("b", "3")), s.Update(put("c", "4")), s.Close()))
		if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != 1 {
			t.Errorf("closing left %v", entries)
		}
		wantStored(t, path, "a=1 b=3 c=4")
	})
}

func TestAFullJournalStartsAgainAndItsOldEntriesAreDead(t *testing.T) {
	stillTime(t, func(t *testing.T, s *Store, path string) {
		for n, size := range []int{maxJournal / 3, maxJournal / 3, 1, maxJournal / 3, 1, maxJournal, 5000, maxJournal / 2, 1} {
			value := fmt.Sprint(n, strings.Repeat("x", size))
			check(t, s.Update(put("a", value)))
			wantStored(t, crashed(t, path), "a="+value)
		}
		if size := len(readFile(t, path+JournalSuffix)); size > maxJournal {
			t.Errorf("the journal has grown to %d bytes", size)
		}
	})
}

func TestATornLastEntryIsLeftOutWithAWarning(t *testing.T) {
	stillTime(t, func(t *testing.T, s *Store, path string) {
		check(t, errors.Join(s.Update(put("b", "2")), s.Update(put("c", strings.Repeat("x", 2*journalBlock)))))
		for name, tear := range map[string]func([]byte) []byte{
			"cut":           func(data []byte) []byte { return data[:2*journalBlock] },
			"cut at header": func(data []byte) []byte { return data[:journalBlock+markSize+1] },
			"holed":         func(data []byte) []byte { clear(data[2*journalBlock:][:512]); return data },
		} {
			torn, log := crashed(t, path), new(bytes.Buffer)
			spoilJournal(t, torn, tear)
			s, err := Open(torn, 0, slog.New(slog.NewTextHandler(log, nil)))
			check(t, err)
			if got := contents(t, s); got != "a=1 b=2" || !strings.Contains(log.String(), "incomplete") {
				t.Errorf("%s: the store has %.20q, and logged %q", name, got, log)
			}
			check(t, s.Close())
		}
	})
}

func TestADamagedOrMissingJournalIsRefusedUntilEmptied(t *testing.T) {
	stillTime(t, func(t *testing.T, s *Store, path string) {
		check(t, errors.Join(s.Update(put("b", "2")), s.Update(put("c", "3"))))
		for _, at := range []int{-1, 0, markSize, markSize + 4, entryHeaderSize + 3} {
			spoilt, cause := crashed(t, path), "is damaged"
			if before := readFile(t, spoilt); at < 0 {
				cause = "is missing"
				check(t, os.Remove(spoilt+JournalSuffix))
			} else {
				spoilJournal(t, spoilt, func(data []byte) []byte { data[at]++; return data })
				_, _ = Open(spoilt, 0, quiet)
				if !bytes.Equal(before, readFile(t, spoilt)) {
					t.Errorf("byte %d: the refusal changed the file", at)
				}
			}
			_, err := Open(spoilt, 0, quiet)
			wantMessage(t, err, spoilt+JournalSuffix, cause, "empty")
			check(t, os.WriteFile(spoilt+JournalSuffix, nil, 0o600))
			wantStored(t, spoilt, "a=1")
		}
	})
}

func TestAnotherStoresJournalIsNotRead(t *testing.T) {
	stillTime(t, func(t *testing.T, s *Store, path string) {
		otherPath := newPath(t)
		other := open(t, otherPath)
		defer other.Close()
		check(t, errors.Join(other.Update(put("x", "")), other.Update(put("y", ""))))
		mixed := crashed(t, path)
		spoilJournal(t, mixed, func([]byte) []byte { return readFile(t, otherPath+JournalSuffix) })
		wantStored(t, mixed, "a=1")
	})
}

func TestAStoreWhoseJournalFailedKeepsWhatItAcknowledged(t *testing.T) {
	stillTime(t, func(t *testing.T, s *Store, path string) {
		check(t, errors.Join(s.Update(put("b", "2")), s.journal.file.Close()))
		wantMessage(t, s.Update(put("c", "3")), "refuses all changes")
		copied := newPath(t)
		check(t, s.CopyTo(copied))
		wantStored(t, copied, "a=1 b=2")
		_ = s.Close()
		wantStored(t, path, "a=1 b=2")
	})
}

func TestCommitsGoToTheFileIfNoJournalCanBeMade(t *testing.T) {
	path := newPath(t)
	check(t, os.MkdirAll(filepath.Join(path+JournalSuffix, "in the way"), 0o700))
	s := open(t, path)
	defer s.Close()
	check(t, errors.Join(s.Update(put("a", "1")), s.Update(put("b", "2"))))
	wantStored(t, crashed(t, path), "a=1 b=2")
}

func TestAKeyThatTheFileWouldRefuseNeverReachesTheJournal(t *testing.T) {
	stillTime(t, func(t *testing.T, s *Store, path string) {
		wantMessage(t, s.Update(put("", "")), "a key of 0 bytes")
		wantMessage(t, s.Update(put(strings.Repeat("k", 40_000), "")), "a key of 40000 bytes")
		check(t, s.Update(put("b", "2")))
		wantStored(t, crashed(t, path), "a=1 b=2")
	})
}

// A server may be killed under one release and started under the next.
func TestAJournalOfFormat1IsRead(t *testing.T) {
	const mark = "sixteen bytes..."
	path := newPath(t)
	s := open(t, path)
	check(t, s.checkpoint([]write{{testBucket, []byte("gone"), []byte{1}}}, []byte(mark)))
	s.resting.Stop()
	check(t, s.db.Close())
	entry := mark + "\x1a\x00\x00\x00\x0c\xd1\x18\x74" + "\x02" + "\x04test\x01k\x01\x05value" + "\x04test\x04gone\x00"
	check(t, os.WriteFile(path+JournalSuffix, []byte(entry), 0o600))
	wantStored(t, path, "k=value")
}
