package store

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"go.etcd.io/bbolt"
)

// Most keys are numbers that grow, so a page that splits will take few more.
const pageFill = 0.9

type write struct {
	bucket     Bucket
	key, value []byte // a nil value deletes
}

// Put writes a value to the file. The slices must not change afterwards.
func (tx *Tx) Put(bucket Bucket, key, value []byte) {
	// bbolt would refuse it only at the checkpoint, and again at every start.
	if len(key) == 0 || len(key) > bbolt.MaxKeySize {
		panic(fmt.Sprintf("a key of %d bytes for %s", len(key), bucket))
	}
	if value == nil {
		value = []byte{}
	}
	tx.writes = append(tx.writes, write{bucket, key, value})
}

// Delete removes a key from the file.
func (tx *Tx) Delete(bucket Bucket, key []byte) {
	tx.writes = append(tx.writes, write{bucket, key, nil})
}

// apply makes the writes, and names the journal's mark, or none.
func apply(file *bbolt.Tx, writes []write, mark []byte) (err error) {
	writes = append(writes, write{metaBucket, []byte(markKey), mark})
	// bbolt splits no page before the commit, so keys out of order take square time.
	slices.SortStableFunc(writes, func(a, b write) int { return cmp.Or(cmp.Compare(a.bucket, b.bucket), bytes.Compare(a.key, b.key)) })
	var bucket *bbolt.Bucket
	for i, w := range writes {
		if i == 0 || w.bucket != writes[i-1].bucket {
			if bucket, err = file.CreateBucketIfNotExists([]byte(w.bucket)); err != nil {
				return err
			}
			bucket.FillPercent = pageFill
		}
		if w.value == nil {
			err = bucket.Delete(w.key)
		} else {
			err = bucket.Put(w.key, w.value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
