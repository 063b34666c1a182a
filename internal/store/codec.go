package store

import (
	"encoding/binary"
	"slices"
	"time"
)

// A Codec walks a record's fields in order, either writing or reading them, so
// that one function is both a record's encoder and its decoder. Numbers are
// varints and texts have a length in front: start-up reads every record, and
// reflection would take most of that time.
type Codec struct {
	data     []byte
	decoding bool
	damaged  bool
	stored   uint8 // the version of the record that is being decoded
	known    uint8 // the highest version that the function has asked about
}

// firstVersion is that of a record which never gained a field.
const firstVersion = 1

// Since reports whether to visit the fields that a version of the record added.
// It is false only for a record that was stored in an earlier version, whose
// later fields keep their zero values. A record is written in the highest version
// that its function asks about.
func (c *Codec) Since(version uint8) bool {
	c.known = max(c.known, version)
	return !c.decoding || c.stored >= version
}

// usedUp reports whether the decoded fields were exactly the data.
func (c *Codec) usedUp() bool { return !c.damaged && len(c.data) == 0 }

// Bytes returns the fields of a record that is nothing but bytes.
func Bytes(b *[]byte) func(*Codec) {
	return func(c *Codec) {
		if c.decoding {
			*b = append([]byte{}, c.data...)
			c.data = nil
		} else {
			c.data = append(slices.Grow(c.data, len(*b)+trailerSize), *b...)
		}
	}
}

// Number visits an integer.
func Number[N ~int | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64](c *Codec, n *N) {
	if !c.decoding {
		c.data = binary.AppendUvarint(c.data, uint64(*n))
		return
	}
	value, size := binary.Uvarint(c.data)
	if size <= 0 {
		c.damaged = true
		return
	}
	*n, c.data = N(value), c.data[size:]
}

// List visits a slice, and each element with the function.
func List[E any](c *Codec, list *[]E, element func(*E, *Codec)) {
	n := c.length(len(*list))
	if c.decoding {
		*list = make([]E, n)
	}
	for i := range *list {
		element(&(*list)[i], c)
	}
}

// length visits the size of what follows, which cannot exceed the record.
func (c *Codec) length(n int) int {
	size := uint64(n)
	Number(c, &size)
	if c.decoding && size > uint64(len(c.data)) {
		c.damaged = true
		return 0
	}
	return int(size)
}

// String visits a text, which need not be UTF-8.
func (c *Codec) String(s *string) {
	n := c.length(len(*s))
	if c.decoding {
		*s, c.data = string(c.data[:n]), c.data[n:]
	} else {
		c.data = append(c.data, *s...)
	}
}

// bytes decodes to a view of the record.
func (c *Codec) bytes(b *[]byte) {
	n := c.length(len(*b))
	if c.decoding {
		*b, c.data = c.data[:n:n], c.data[n:]
	} else {
		c.data = append(c.data, *b...)
	}
}

// Array visits bytes of a fixed length.
func (c *Codec) Array(b []byte) {
	if !c.decoding {
		c.data = append(c.data, b...)
		return
	}
	n := copy(b, c.data)
	c.data, c.damaged = c.data[n:], c.damaged || n < len(b)
}

// Bool visits a truth value.
func (c *Codec) Bool(b *bool) {
	var n uint8
	if *b {
		n = 1
	}
	Number(c, &n)
	if c.decoding {
		*b = n != 0
	}
}

// Time visits a moment, to the millisecond.
func (c *Codec) Time(t *time.Time) {
	var n int64
	if !t.IsZero() {
		n = t.UnixMilli()
	}
	Number(c, &n)
	if c.decoding && n != 0 {
		*t = time.UnixMilli(n)
	}
}
