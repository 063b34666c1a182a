package store

import (
	"bytes"
	"errors"
	"os"
	"testing"

	"go.etcd.io/bbolt"
)

// editFile changes a file behind the store's back.
func editFile(t *testing.T, path string, edit func(*bbolt.Tx) error) {
	t.Helper()
	db, err := bbolt.Open(path, 0o600, nil)
	check(t, err)
	check(t, errors.Join(db.Update(edit), db.Close()))
}

// newFormat1 makes a file as the first release did, with a=1, b=2 and an empty bucket.
func newFormat1(t *testing.T) string {
	path := newPath(t)
	editFile(t, path, func(file *bbolt.Tx) error {
		meta, metaErr := file.CreateBucket([]byte(metaBucket))
		values, valuesErr := file.CreateBucket([]byte(testBucket))
		_, emptyErr := file.CreateBucket([]byte("empty"))
		check(t, errors.Join(metaErr, valuesErr, emptyErr))
		return errors.Join(meta.Put([]byte(formatKey), Key(1)), values.Put([]byte("a"), []byte("1")), values.Put([]byte("b"), []byte("2")))
	})
	return path
}

func wantRefused(t *testing.T, path string, migrations []Migration, message string) {
	t.Helper()
	before := readFile(t, path)
	for range 2 { // the first refusal does not keep the lock
		_, err := Open(path, 0, quiet, migrations...)
		wantMessage(t, err, path, message)
	}
	if !bytes.Equal(before, readFile(t, path)) {
		t.Error("the file was changed")
	}
}

func TestUnknownFormatsAreRefusedAndLeftAlone(t *testing.T) {
	for _, test := range []struct {
		version []byte
		message string
	}{
		{Key(formatVersion + 1), "upgrade ncpd"},
		{[]byte{1}, "damaged"},
		{Key(0), "damaged"},
		{Key(1), "damaged"}, // its records would get a second checksum
	} {
		path := newPath(t)
		check(t, open(t, path).Close())
		editFile(t, path, func(file *bbolt.Tx) error {
			return file.Bucket([]byte(metaBucket)).Put([]byte(formatKey), test.version)
		})
		wantRefused(t, path, []Migration{AddChecksums}, test.message)
	}
}

func TestAChangedNameOfABucketIsNoticed(t *testing.T) {
	for name, changed := range map[Bucket]string{testBucket: "tesu", metaBucket: "metb"} {
		path := newPath(t)
		s := open(t, path)
		check(t, errors.Join(s.Update(put("a", "1")), s.Close()))
		check(t, os.WriteFile(path, bytes.ReplaceAll(readFile(t, path), []byte(name), []byte(changed)), 0o600))
		wantRefused(t, path, nil, "damaged")
	}
}

// doubling moves each record to a key that is its own twice over.
var doubling = Migration{To: 2, Name: "double the keys", run: func(file *bbolt.Tx, change *Tx) error {
	for key, stored := range merged(file, testBucket, nil) {
		var value []byte
		if err := (Record{testBucket, key, stored}).Decode(Bytes(&value)); err != nil {
			return err
		}
		change.Delete(testBucket, bytes.Clone(key))
		change.Put(testBucket, bytes.Repeat(key, 2), Bytes(&value))
	}
	return nil
}}

func TestMigrationsRunOnceAndInOrder(t *testing.T) {
	path := newFormat1(t)
	for range 2 {
		s, err := Open(path, 0, quiet, AddChecksums, doubling)
		check(t, err)
		id, err := s.ID()
		check(t, err)
		if got := contents(t, s); got != "aa=1 bb=2" || id == "" {
			t.Errorf("the store has %q, and the ID %q", got, id)
		}
		check(t, s.Close())
	}
}

func TestAFailedMigrationChangesNothing(t *testing.T) {
	path := newFormat1(t)
	failing := Migration{To: 2, Name: "count the sheep", run: func(*bbolt.Tx, *Tx) error { return errRefused }}
	wantRefused(t, path, []Migration{AddChecksums, doubling, failing}, "cannot count the sheep")
	wantRefused(t, path, nil, "without the migrations")
	wantStored(t, path, "a=1 b=2")
}
