package store

import (
	"crypto/rand"
	"encoding/binary"
	"fmt"

	"go.etcd.io/bbolt"
)

// formatVersion is the layout of the file. Raise it, and add a [Migration], when
// an older release could no longer use what is written.
const formatVersion = 2

// noFormat is that of a file which has just been made.
const noFormat = 0

// metaBucket has the store's own values. The format and the journal's mark are
// bare, and no records, since every release must be able to read them.
const metaBucket Bucket = "meta"

const (
	formatKey = "format"
	idKey     = "id"
)

// checkFormat returns the file's format, if this release can use it.
func (s *Store) checkFormat() (format uint64, err error) {
	err = s.view(func(file *bbolt.Tx) error {
		buckets := bucketsOf(file)
		if len(buckets) == 0 {
			return nil
		}
		meta := file.Bucket([]byte(metaBucket))
		if meta == nil || len(meta.Get([]byte(formatKey))) != 8 {
			return damaged(s.Path(), "it has no format version")
		}
		format = binary.BigEndian.Uint64(meta.Get([]byte(formatKey)))
		hasID := meta.Get([]byte(idKey)) != nil
		switch {
		case format > formatVersion:
			return fmt.Errorf("%s: a newer ncpd wrote it in format %d, and this one knows format %d: upgrade ncpd", s.Path(), format, formatVersion)
		case format == noFormat || hasID == (format == 1): // format 2 brought the ID
			return damaged(s.Path(), "its format version does not fit its contents")
		case format == 1:
			return nil
		}
		for _, name := range buckets {
			bucket := file.Bucket([]byte(name))
			if bucket == nil || bucket.Sequence() != nameChecksum(name) {
				return damaged(s.Path(), fmt.Sprintf("the name of its table %q has changed", name))
			}
		}
		return nil
	})
	return format, err
}

func bucketsOf(file *bbolt.Tx) []Bucket {
	var names []Bucket
	cursor := file.Cursor()
	for name, _ := cursor.First(); name != nil; name, _ = cursor.Next() {
		names = append(names, Bucket(name))
	}
	return names
}

// giveID is for a store that has none yet.
func giveID(tx *Tx) {
	id := rand.Text()
	tx.Put(metaBucket, []byte(idKey), func(c *Codec) { c.String(&id) })
}

// ID tells this store, and its copies, from any other.
func (s *Store) ID() (id string, err error) {
	_, err = s.Read(metaBucket, []byte(idKey), func(c *Codec) { c.String(&id) })
	return id, err
}
