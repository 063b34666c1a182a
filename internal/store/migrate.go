package store

import (
	"bytes"
	"fmt"
	"slices"

	"go.etcd.io/bbolt"
)

// A Migration is one step from a format to the next. Package migrations lists them.
// A record that only gains fields needs none: see [Codec.Since].
type Migration struct {
	To   uint64 // the format that it leads to
	Name string // what it does, for errors
	// run sees the file as the steps before have left it. The change's writes are made when it returns.
	run func(file *bbolt.Tx, change *Tx) error
}

// migrate brings the file to the present format in one transaction, so that a
// failure or a crash leaves it as it was.
func (s *Store) migrate(from uint64, migrations []Migration) error {
	steps := slices.DeleteFunc(slices.Clone(migrations), func(step Migration) bool { return step.To <= from })
	if from == noFormat {
		steps = []Migration{newStore}
	}
	if len(steps) == 0 {
		return fmt.Errorf("%s has format %d, and was opened without the migrations to format %d", s.Path(), from, formatVersion)
	}
	err := s.checkpointWith(func(file *bbolt.Tx) error {
		for _, step := range steps {
			var change Tx
			if err := step.run(file, &change); err != nil {
				return fmt.Errorf("cannot %s: %w", step.Name, err)
			}
			if err := apply(file, change.writes); err != nil {
				return err
			}
		}
		return apply(file, []write{{bucket: metaBucket, key: []byte(formatKey), value: Key(formatVersion)}})
	}, false)
	if err != nil {
		return fmt.Errorf("%s was not brought to format %d, and is as it was: %w", s.Path(), formatVersion, err)
	}
	if from != noFormat {
		s.log.Info("the store has a new format, which earlier releases refuse", "from", from, "to", formatVersion)
	}
	return nil
}

var newStore = Migration{To: formatVersion, Name: "begin a store", run: func(_ *bbolt.Tx, change *Tx) error {
	giveID(change)
	return nil
}}

// AddChecksums is the first step to format 2. It makes each value of format 1 the
// fields of a record of version 1, and gives the store its ID.
var AddChecksums = Migration{To: 2, Name: "add checksums", run: func(file *bbolt.Tx, change *Tx) error {
	giveID(change)
	for _, bucket := range bucketsOf(file) {
		if bucket == metaBucket {
			continue
		}
		// An empty bucket gets no write, and needs its name's checksum all the same.
		if _, err := bucketToWrite(file, bucket); err != nil {
			return err
		}
		for key, value := range merged(file, bucket, nil) {
			change.Put(bucket, bytes.Clone(key), Bytes(&value))
		}
	}
	return nil
}}
