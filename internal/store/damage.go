package store

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"log/slog"
	"os"
	"runtime/debug"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"ncpd/internal/host/datadir"
)

// bbolt trusts its file: a damaged page makes it panic, fault, or recurse until
// memory runs out, and so does its own Check. So the pages are walked here
// first, with plain reads, by the layout of bbolt's format 2.

const (
	headerSize  = 16 // of a page: ID, kind, count, and how many further pages it takes
	elementSize = 16
	metaSize    = 64
	bucketSize  = 16 // its root page and sequence; if there is no root, its one leaf follows

	branchPage, leafPage, freelistPage = 0x01, 0x02, 0x10
	holdsBucket                        = 0x01
	longFreelist                       = 0xFFFF // the true count is the first entry
)

var host = binary.NativeEndian

func damaged(path string, cause any) error {
	return fmt.Errorf("the store %s is damaged (%v), and is left as it is: keep a copy of the data folder, check the disk, and restore a backup", path, cause)
}

// inspect reads a file that exists, and changes nothing.
func inspect(path string, patience time.Duration, log *slog.Logger) error {
	isEmpty := func() bool {
		info, err := os.Stat(path)
		return err == nil && info.Mode().IsRegular() && info.Size() == 0
	}
	if isEmpty() {
		time.Sleep(100 * time.Millisecond) // another process may just be making it
	}
	if isEmpty() {
		// bbolt would start afresh, with no users and queues.
		return fmt.Errorf("%w, or, to begin with no users and queues, %s", damaged(path, "it is empty"), datadir.MoveFilesAlone)
	}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return cannotOpen(path, err)
	}
	defer file.Close()
	db, err := bbolt.Open(path, 0, &bbolt.Options{ReadOnly: true, Timeout: patience})
	if _, ofHost := errors.AsType[*fs.PathError](err); ofHost || errors.Is(err, bolterrors.ErrTimeout) {
		return cannotOpen(path, err)
	} else if err != nil {
		return damaged(path, err)
	}
	defer db.Close()
	w := pageWalk{file: file, pageSize: int64(db.Info().PageSize)}
	err = w.all()
	if err == nil {
		err = db.View(func(tx *bbolt.Tx) (first error) {
			for problem := range tx.Check() {
				first = cmp.Or(first, problem)
			}
			return first
		})
	}
	if err != nil {
		return damaged(path, err)
	}
	if w.tornMeta {
		log.Warn("one of the store's two first pages is damaged: unless the power failed, check the disk, and whether the last change is there", "store", path)
	}
	return nil
}

type pageWalk struct {
	file     *os.File
	pageSize int64
	taken    []bool // by page
	tornMeta bool
}

func (w *pageWalk) read(at, size int64) ([]byte, error) {
	data := make([]byte, size)
	_, err := w.file.ReadAt(data, at)
	return data, err
}

func (w *pageWalk) all() error {
	const root, freelist, pages, transaction, checksum = 16, 32, 40, 48, 56
	var newest []byte
	for page := range int64(2) {
		meta, err := w.read(page*w.pageSize+headerSize, metaSize)
		if err != nil {
			return err
		}
		sum := fnv.New64a()
		sum.Write(meta[:checksum])
		if sum.Sum64() != host.Uint64(meta[checksum:]) {
			w.tornMeta = true
		} else if newest == nil || host.Uint64(meta[transaction:]) > host.Uint64(newest[transaction:]) {
			newest = meta
		}
	}
	info, err := w.file.Stat()
	if err != nil {
		return err
	}
	if newest == nil || host.Uint64(newest[pages:]) > uint64(info.Size()/w.pageSize) {
		return errors.New("it is cut short")
	}
	w.taken = make([]bool, host.Uint64(newest[pages:]))
	if err := w.page(host.Uint64(newest[freelist:]), freelistPage); err != nil {
		return err
	}
	return w.page(host.Uint64(newest[root:]), branchPage|leafPage)
}

func (w *pageWalk) take(id uint64) error {
	if id < 2 || id >= uint64(len(w.taken)) || w.taken[id] {
		return fmt.Errorf("page %d is used twice, or there is none", id)
	}
	w.taken[id] = true
	return nil
}

// page checks a page of one of the kinds, and all that it leads to.
func (w *pageWalk) page(id uint64, kinds uint16) error {
	if err := w.take(id); err != nil {
		return err
	}
	at := int64(id) * w.pageSize
	header, err := w.read(at, headerSize)
	if err != nil {
		return err
	}
	if host.Uint64(header) != id {
		return fmt.Errorf("page %d is overwritten", id)
	}
	further := uint64(host.Uint32(header[12:]))
	for i := range further {
		if err := w.take(id + 1 + i); err != nil {
			return err
		}
	}
	return w.content(header, at, int64(1+further)*w.pageSize, kinds)
}

func (w *pageWalk) content(header []byte, at, size int64, kinds uint16) error {
	bad := func() error { return fmt.Errorf("page %d makes no sense", at/w.pageSize) }
	kind, count := host.Uint16(header[8:]), int64(host.Uint16(header[10:]))
	switch {
	case kind&kinds == 0 || kind&(kind-1) != 0:
		return bad()
	case kind == freelistPage:
		return w.freelist(at+headerSize, size-headerSize, count)
	case headerSize+count*elementSize > size || kind == branchPage && count == 0:
		return bad()
	}
	elements, err := w.read(at+headerSize, count*elementSize)
	for i := int64(0); i < count && err == nil; i++ {
		e, start := elements[i*elementSize:], headerSize+i*elementSize
		field := func(n int) int64 { return int64(host.Uint32(e[4*n:])) }
		switch {
		case kind == branchPage && start+field(0)+field(1) <= size: // where the key is, its size, the child
			err = w.page(host.Uint64(e[8:]), branchPage|leafPage)
		case kind == branchPage || start+field(1)+field(2)+field(3) > size: // flags, where the key is, its size, the value's
			err = bad()
		case field(0)&holdsBucket != 0:
			err = w.bucket(at+start+field(1)+field(2), field(3))
		}
	}
	return err
}

func (w *pageWalk) bucket(at, size int64) error {
	header, err := w.read(at, max(min(size, bucketSize+headerSize), bucketSize))
	switch {
	case err != nil:
		return err
	case size < bucketSize || host.Uint64(header) == 0 && size < bucketSize+headerSize:
		return fmt.Errorf("page %d has half a table", at/w.pageSize)
	case host.Uint64(header) == 0:
		return w.content(header[bucketSize:], at+bucketSize, size-bucketSize, leafPage)
	}
	return w.page(host.Uint64(header), branchPage|leafPage)
}

func (w *pageWalk) freelist(at, size, count int64) error {
	ids, err := w.read(at, size)
	if err != nil {
		return err
	}
	if count == longFreelist {
		count, ids = int64(host.Uint64(ids)), ids[8:]
	}
	if count < 0 || count > int64(len(ids)/8) {
		return errors.New("its list of free pages makes no sense")
	}
	for i := int64(0); i < count && err == nil; i++ {
		err = w.take(host.Uint64(ids[8*i:]))
	}
	return err
}

// guarded uses the file, which the disk may damage while it is open. After a
// fault bbolt may still hold its locks, so the file is not touched again.
func (s *Store) guarded(use func() error) (err error) {
	if damage := s.damage.Load(); damage != nil {
		return *damage
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if fault := recover(); fault != nil {
			damage := damaged(s.db.Path(), fault)
			s.damage.Store(&damage)
			err = damage
		}
	}()
	return use()
}

func (s *Store) view(read func(*bbolt.Tx) error) error {
	return s.guarded(func() error { return s.db.View(read) })
}

func (s *Store) update(write func(*bbolt.Tx) error) error {
	return s.guarded(func() error { return s.db.Update(write) })
}
