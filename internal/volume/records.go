package volume

import (
	"fmt"
	"sync"
	"time"

	"ncpd/internal/store"
	"ncpd/ncp"
)

// maxRecords bounds a volume's files and directories with unusual attributes.
const maxRecords = 1_000_000

// A record is what the host cannot hold about a file or directory. Most have
// the zero record, which is not stored.
type record struct {
	attributes Attributes // without those that the host or backedUp decides
	// backedUp is the mtime, in Unix nanoseconds, at which the archive bit was
	// cleared. Any later write, by a station or on the host, thus sets the bit.
	backedUp int64
}

func (r *record) fields(c *store.Codec) {
	store.Number(c, &r.attributes)
	store.Number(c, &r.backedUp)
}

// stamp is never 0, which stands for "not backed up".
func stamp(t time.Time) int64 { return t.UnixNano() | 1 }

// records are a volume's records, by DOS path. Whoever changes them holds the
// volume's change lock.
type records struct {
	store  *store.Store
	bucket store.Bucket

	mu     sync.RWMutex // guards byPath, which is what the store has committed
	byPath map[string]record
}

func loadRecords(s *store.Store, volume string) (*records, error) {
	r := &records{store: s, bucket: store.Bucket("files/" + volume), byPath: map[string]record{}}
	return r, s.Each(r.bucket, func(key, value []byte) error {
		var loaded record
		if err := store.Decode(value, loaded.fields); err != nil {
			return fmt.Errorf("the stored attributes of %q: %w", key, err)
		}
		r.byPath[string(key)] = loaded
		return nil
	})
}

func (r *records) get(p Path) record {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.byPath[p.names]
}

func (r *records) set(p Path, next record) error {
	r.mu.RLock()
	old, found := r.byPath[p.names]
	full := len(r.byPath) >= maxRecords
	r.mu.RUnlock()
	if old == next {
		return nil
	}
	if full && !found {
		return ncp.ErrNoMemory
	}
	return r.commit(map[string]record{p.names: next})
}

// move makes the records of a file, or of a directory and all below it, follow
// it to a new path. With the zero Path they are deleted.
func (r *records) move(from, to Path, isDirectory bool) error {
	changes := map[string]record{}
	carry := func(names string, moved record) {
		changes[names] = record{}
		if !to.IsZero() {
			changes[to.names+names[len(from.names):]] = moved
		}
	}
	if !isDirectory {
		if moved := r.get(from); moved != (record{}) || !to.IsZero() && r.get(to) != moved {
			carry(from.names, moved)
		}
		return r.commit(changes)
	}
	r.mu.RLock()
	for names, moved := range r.byPath {
		if within(names, from.names) {
			carry(names, moved)
		} else if _, replaced := changes[names]; !replaced && !to.IsZero() && within(names, to.names) {
			changes[names] = record{} // left by something that the host removed
		}
	}
	r.mu.RUnlock()
	return r.commit(changes)
}

func (r *records) commit(changes map[string]record) error {
	if len(changes) == 0 {
		return nil
	}
	return r.store.Update(func(tx *store.Tx) error {
		for names, next := range changes {
			if next == (record{}) {
				tx.Delete(r.bucket, []byte(names))
			} else {
				tx.Put(r.bucket, []byte(names), store.Encode(next.fields))
			}
		}
		tx.After(func() { r.publish(changes) })
		return nil
	})
}

func (r *records) publish(changes map[string]record) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for names, next := range changes {
		if next == (record{}) {
			delete(r.byPath, names)
		} else {
			r.byPath[names] = next
		}
	}
}
