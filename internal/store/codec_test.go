package store

import (
	"encoding/hex"
	"errors"
	"reflect"
	"testing"
	"time"
)

type record struct {
	number      uint32
	text        string
	array       [2]byte
	flag        bool
	when, never time.Time
	list        []uint16
}

func (r *record) fields(c *Codec) {
	Number(c, &r.number)
	c.String(&r.text)
	c.Array(r.array[:])
	c.Bool(&r.flag)
	c.Time(&r.when)
	c.Time(&r.never)
	List(c, &r.list, func(n *uint16, c *Codec) { Number(c, n) })
}

var sample = record{300, "\x8e\x00", [2]byte{7, 8}, true, time.UnixMilli(1000), time.Time{}, []uint16{1, 2}}

// Stores on users' disks have this encoding.
func TestTheEncodingIsFixed(t *testing.T) {
	encoded := Encode(sample.fields)
	if got, want := hex.EncodeToString(encoded), "ac02"+"028e00"+"0708"+"01"+"e807"+"00"+"020102"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	var decoded record
	check(t, Decode(encoded, decoded.fields))
	if !reflect.DeepEqual(decoded, sample) {
		t.Errorf("got %+v, want %+v", decoded, sample)
	}
}

func TestDamagedRecordsAreRefused(t *testing.T) {
	whole := Encode(sample.fields)
	damaged := [][]byte{append(whole, 0), {1, 0xFF, 0xFF, 0xFF, 0xFF, 0x0F}}
	for n := range whole {
		damaged = append(damaged, whole[:n])
	}
	for _, data := range damaged {
		if err := Decode(data, new(record).fields); !errors.Is(err, errDamaged) {
			t.Errorf("%x gave %v", data, err)
		}
	}
}
