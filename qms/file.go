package qms

import (
	"bytes"
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"

	"ncpd/internal/host/diskspace"
	"ncpd/internal/host/durable"
	"ncpd/ncp"
)

const maxJobSize = 1 << 30

var errTooLarge = errors.New("a job cannot be larger than 1 GiB")

// A File is a job's bytes, as its creator writes them or a job server reads
// them. It is revoked when the job starts, leaves service or is removed; every
// method then gives ErrBadFileHandle. The engine closes it.
type File struct {
	// These are zero if the File is for reading.
	writer *Session
	job    JobID
	folder string       // its queue's
	filed  *atomic.Bool // the job's

	size        atomic.Int64
	writeFailed atomic.Bool

	owed ending // see insist; guarded by the store, which runs one change at a time

	revoked, closed atomic.Bool // written under mu

	mu     sync.Mutex // guards the fields below, and is held during I/O
	disk   *os.File   // nil while the bytes are in memory
	memory []byte
	held   bool // the job was put on hold after a write failed
}

// Revoked reports whether the File's use has ended.
func (f *File) Revoked() bool { return f.revoked.Load() }

// Size returns the number of bytes.
func (f *File) Size() (int64, error) {
	if f.Revoked() {
		return 0, ncp.ErrBadFileHandle
	}
	return f.size.Load(), nil
}

// ReadAt implements [io.ReaderAt].
func (f *File) ReadAt(p []byte, offset int64) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case f.Revoked():
		return 0, ncp.ErrBadFileHandle
	case f.disk != nil:
		return f.disk.ReadAt(p, offset)
	}
	return bytes.NewReader(f.memory).ReadAt(p, offset)
}

// WriteAt implements [io.WriterAt].
func (f *File) WriteAt(p []byte, offset int64) (int, error) {
	err := f.alter(func() error {
		if len(p) == 0 {
			return nil
		}
		size := max(f.size.Load(), offset+int64(len(p)))
		if err := f.makeRoom(size); err != nil {
			return err
		}
		if f.disk == nil {
			copy(f.memory[offset:], p)
		} else if _, err := f.disk.WriteAt(p, offset); err != nil {
			return err
		}
		f.size.Store(size)
		return nil
	})
	if err != nil {
		return 0, err
	}
	return len(p), nil
}

// Truncate sets the number of bytes.
func (f *File) Truncate(size int64) error {
	return f.alter(func() error {
		if err := f.makeRoom(size); err != nil {
			return err
		}
		if f.disk != nil {
			if err := f.disk.Truncate(size); err != nil {
				return err
			}
		}
		f.size.Store(size)
		return nil
	})
}

// alter runs a change of the bytes. If the disk is full, the history gives way
// and the change is tried once more.
func (f *File) alter(change func() error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case f.Revoked():
		return ncp.ErrBadFileHandle
	case f.writer == nil:
		return ncp.ErrNoWriteRights
	}
	// Until the store has the hold, a crash would start the job. No byte may lie behind the gap then.
	if err := f.holdIfIncomplete(); err != nil {
		return writeError(err)
	}
	err := change()
	if diskspace.IsFull(err) {
		f.writer.beforeWait()
		f.writer.engine.giveWay()
		err = change()
	}
	if err != nil {
		// The job goes on hold before its creator hears of the failure.
		f.writeFailed.Store(true)
		return errors.Join(writeError(err), f.holdIfIncomplete())
	}
	return nil
}

// Sync puts what was written on the disk, which counts for an open job that
// has the auto-start flag. Starting a job needs no Sync.
func (f *File) Sync() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case f.Revoked():
		return ncp.ErrBadFileHandle
	case f.writer == nil || f.disk == nil: // a job in memory lacks that flag
		return nil
	}
	return f.sync(f.writer)
}

// sync makes the file's bytes and its name last. It needs f.mu.
func (f *File) sync(caller *Session) error {
	caller.beforeWait()
	if err := f.disk.Sync(); err != nil {
		// A second sync would succeed without the lost bytes.
		f.writeFailed.Store(true)
		return errors.Join(writeError(err), caller.holdIncomplete(f.job))
	}
	return caller.engine.inFolder(f.folder, func(folder *os.Root) error { return durable.SyncDir(folder.Name()) })
}

// holdIfIncomplete needs f.mu.
func (f *File) holdIfIncomplete() error {
	if !f.writeFailed.Load() || f.held {
		return nil
	}
	err := f.writer.holdIncomplete(f.job)
	f.held = err == nil
	return err
}

func writeError(err error) error {
	if diskspace.IsFull(err) || errors.Is(err, errTooLarge) {
		return errors.Join(ncp.ErrDiskFull, err)
	}
	return errors.Join(ncp.ErrIO, err)
}

// sealed is what a job's start needs to know about its bytes.
type sealed struct {
	size     int64
	small    []byte // a small job's bytes
	checksum uint32 // of a large job's
}

// seal ends writing. It syncs a large job's file.
func (f *File) seal() (sealed, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed.Load() {
		return sealed{}, ncp.ErrBadFileHandle
	}
	f.revoked.Store(true)
	if f.disk == nil {
		return sealed{size: f.size.Load(), small: f.memory}, nil
	}
	if f.writeFailed.Load() {
		// A write that failed may have stored a part of its bytes.
		info, err := f.disk.Stat()
		if err != nil {
			return sealed{}, err
		}
		f.size.Store(info.Size())
	}
	size := f.size.Load()
	if size <= maxSmallJob {
		small := make([]byte, size)
		_, err := f.disk.ReadAt(small, 0)
		return sealed{size: size, small: small}, err
	}
	if err := f.sync(f.writer); err != nil {
		return sealed{}, err
	}
	sum, err := checksumOf(io.NewSectionReader(f.disk, 0, size))
	return sealed{size: size, checksum: sum}, err
}

// fill gives a File a job's bytes, in a file or else in memory, unless the job was removed meanwhile.
func (f *File) fill(size int64, disk *os.File, memory []byte) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.size.Store(size)
	f.disk, f.memory = disk, memory
	if f.closed.Load() {
		f.release()
	}
}

// close may be called more than once, and on nil.
func (f *File) close() {
	if f == nil {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.release()
	f.revoked.Store(true)
	f.closed.Store(true)
}

// release needs f.mu.
func (f *File) release() {
	if f.disk != nil {
		f.disk.Close() // what had to last was synced by seal
		f.disk = nil
	}
	f.freeMemory()
}
