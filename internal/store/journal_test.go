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
			var got []byte
			if found, err := s.Read(testBucket, []byte(key), Bytes(&got)); !bytes.Equal(got, want) || found != (want != nil) || err != nil {
				t.Errorf("%s is %q, %v", key, got, err)
			}
		}
		wantStored(t, crashed(t, path), "b=2 empty=")
		copied := newPath(t)
		check(t, s.CopyTo(copied, func() {}))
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
		for n, size := range []int{journalSize / 3, journalSize / 3, 1, journalSize / 3, 1, journalSize, 5000, journalSize / 2, 1} {
			value := fmt.Sprint(n, strings.Repeat("x", size))
			check(t, s.Update(put("a", value)))
			wantStored(t, crashed(t, path), "a="+value)
		}
		if size := len(readFile(t, path+JournalSuffix)); size > journalSize {
			t.Errorf("the journal has grown to %d bytes", size)
		}
	})
}

func TestATornLastEntryIsLeftOutWithAWarning(t *testing.T) {
	stillTime(t, func(t *testing.T, s *Store, path string) {
		check(t, errors.Join(s.Update(put("b", "2")), s.Update(put("c", strings.Repeat("x", 2*journalBlock)))))
		torn := crashed(t, path)
		spoilJournal(t, torn, func(data []byte) []byte { clear(data[3*journalBlock:][:512]); return data })
		wantWarning(t, torn, "incomplete", "a=1 b=2")
	})
}

func wantWarning(t *testing.T, path, warning, want string) {
	t.Helper()
	log := new(bytes.Buffer)
	s, err := Open(path, 0, slog.New(slog.NewTextHandler(log, nil)))
	check(t, err)
	defer s.Close()
	if got := contents(t, s); got != want || !strings.Contains(log.String(), warning) {
		t.Errorf("the store has %.20q, and logged %q", got, log)
	}
}

// wantRefusedUntilEmptied follows the message's advice.
func wantRefusedUntilEmptied(t *testing.T, path, cause string) {
	t.Helper()
	before := readFile(t, path)
	_, err := Open(path, 0, quiet)
	wantMessage(t, err, path+JournalSuffix, cause, "an empty file")
	if !bytes.Equal(before, readFile(t, path)) {
		t.Error("the refusal changed the file")
	}
	check(t, os.WriteFile(path+JournalSuffix, nil, 0o600))
}

func TestADamagedOrMissingJournalIsRefusedUntilEmptied(t *testing.T) {
	stillTime(t, func(t *testing.T, s *Store, path string) {
		check(t, errors.Join(s.Update(put("b", "2")), s.Update(put("c", "3"))))
		otherPath := newPath(t)
		other := open(t, otherPath)
		defer other.Close()
		check(t, errors.Join(other.Update(put("x", "")), other.Update(put("y", ""))))
		spoilers := []func([]byte) []byte{
			func(data []byte) []byte { clear(data); return data },
			func(data []byte) []byte { return data[:2*journalBlock] },
			func(data []byte) []byte { return data[:1] },
			func([]byte) []byte { return readFile(t, otherPath+JournalSuffix) },
		}
		for _, at := range []int{-journalBlock, 0, markSize, markSize + 4, entryHeaderSize + 3} {
			spoilers = append(spoilers, func(data []byte) []byte { data[journalBlock+at]++; return data })
		}
		for _, spoil := range spoilers {
			spoilt := crashed(t, path)
			spoilJournal(t, spoilt, spoil)
			wantRefusedUntilEmptied(t, spoilt, "is damaged")
			wantWarning(t, spoilt, "is empty", "a=1")
		}
		bereft := crashed(t, path)
		check(t, os.Remove(bereft+JournalSuffix))
		wantRefusedUntilEmptied(t, bereft, "is missing")
		wantWarning(t, bereft, "is empty", "a=1")
	})
}

func TestAFileThatIsOlderThanItsJournalIsRefused(t *testing.T) {
	stillTime(t, func(t *testing.T, s *Store, path string) {
		time.Sleep(restAfter + 1)
		check(t, errors.Join(s.Update(put("b", "2")), s.Update(put("c", "3"))))
		newest, err := s.lastTransaction()
		check(t, err)
		behind, data := crashed(t, path), readFile(t, path)
		data[int(newest%2)*s.db.Info().PageSize+headerSize+20]++ // bbolt's two first pages take turns
		check(t, os.WriteFile(behind, data, 0o600))
		wantRefusedUntilEmptied(t, behind, "is newer than")
		wantStored(t, behind, "a=1")
	})
}

func TestAJournalThatWasDeletedAtRestIsMadeAgain(t *testing.T) {
	for _, spoil := range []func(string) error{os.Remove, func(path string) error { return os.Truncate(path, 0) }} {
		stillTime(t, func(t *testing.T, s *Store, path string) {
			time.Sleep(restAfter + 1)
			check(t, errors.Join(spoil(path+JournalSuffix), s.Update(put("b", "2")), s.Update(put("c", "3"))))
			wantStored(t, crashed(t, path), "a=1 b=2 c=3")
		})
	}
}

func TestARecoveredJournalIsDeleted(t *testing.T) {
	stillTime(t, func(t *testing.T, s *Store, path string) {
		check(t, s.Update(put("b", "2")))
		recovered := crashed(t, path)
		wantStored(t, recovered, "a=1 b=2")
		if entries, _ := os.ReadDir(filepath.Dir(recovered)); len(entries) != 1 {
			t.Errorf("the folder has %v", entries)
		}
	})
}

func TestAStoreWhoseJournalFailedKeepsWhatItAcknowledged(t *testing.T) {
	stillTime(t, func(t *testing.T, s *Store, path string) {
		check(t, errors.Join(s.Update(put("b", "2")), s.journal.file.Close()))
		wantMessage(t, s.Update(put("c", "3")), "refuses all changes")
		copied := newPath(t)
		check(t, s.CopyTo(copied, func() {}))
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
	const identity = "sixteen bytes..."
	const mark = identity + "\x03\x00\x00\x00\x00\x00\x00\x00"
	path := newPath(t)
	s := open(t, path)
	copy(s.journal.identity[:], identity)
	check(t, s.checkpoint([]write{{metaBucket, []byte(formatKey), Key(1)}, {metaBucket, []byte(idKey), nil}, {testBucket, []byte("gone"), []byte{1}}}, true))
	s.resting.Stop()
	check(t, s.db.Close())
	data := make([]byte, 2<<20)
	copy(data, identity)
	copy(data[4096:], mark+"\x1a\x00\x00\x00\x0c\xd1\x18\x74"+"\x02"+"\x04test\x01k\x01\x05value"+"\x04test\x04gone\x00")
	check(t, os.WriteFile(path+JournalSuffix, data, 0o600))
	wantStored(t, path, "k=value")
}
