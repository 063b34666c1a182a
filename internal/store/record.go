package store

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
)

// A record is stored as its fields, one byte of version, and a big-endian CRC-32C
// of its bucket's name, its key and all of that.
const (
	checksumSize = 4
	trailerSize  = 1 + checksumSize
)

// ErrDamaged means that a record is not what was written.
var ErrDamaged = errors.New("the record is damaged: keep a copy of the data folder, check the disk, and restore a backup")

var errNewerRecord = errors.New("a newer ncpd wrote the record: upgrade ncpd")

// A Record is a stored record that has not been checked yet.
type Record struct {
	bucket     Bucket
	key, value []byte
}

func checksum(bucket Bucket, key, data []byte) uint32 {
	sum := crc32.Checksum([]byte(bucket), castagnoli)
	sum = crc32.Update(sum, castagnoli, key)
	return crc32.Update(sum, castagnoli, data)
}

// nameChecksum is kept as a bucket's sequence number. Without it, a changed byte
// in the name would make the bucket seem empty.
func nameChecksum(bucket Bucket) uint64 { return uint64(checksum(bucket, nil, nil)) }

// encode returns a record as it is stored. fields may be nil.
func encode(bucket Bucket, key []byte, fields func(*Codec)) []byte {
	c := Codec{known: firstVersion}
	if fields != nil {
		fields(&c)
	}
	data := append(c.data, c.known)
	return binary.BigEndian.AppendUint32(data, checksum(bucket, key, data))
}

// Decode checks the record and fills the fields that the function visits. The
// function is nil for an empty record.
func (r Record) Decode(fields func(*Codec)) error {
	if len(r.value) < trailerSize {
		return ErrDamaged
	}
	sumAt := len(r.value) - checksumSize
	if binary.BigEndian.Uint32(r.value[sumAt:]) != checksum(r.bucket, r.key, r.value[:sumAt]) {
		return ErrDamaged
	}
	versionAt := sumAt - 1
	c := Codec{data: r.value[:versionAt], decoding: true, stored: r.value[versionAt], known: firstVersion}
	if fields != nil {
		fields(&c)
	}
	switch {
	case c.stored > c.known:
		return errNewerRecord
	case !c.usedUp():
		return ErrDamaged
	}
	return nil
}
