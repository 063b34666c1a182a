package volume

import (
	"cmp"
	"errors"
	"io"
	"os"
	"path"
	"sync/atomic"
	"time"

	"ncpd/internal/lock"
	"ncpd/ncp"
)

// A File is one station's open of a file, for one goroutine at a time. Nothing
// is buffered: every other open sees a write at once.
type File struct {
	host     *os.File
	share    *lock.Open
	path     Path
	hostPath string
	user     ncp.ObjectID
	mode     Mode
	mayDate  bool

	written      bool
	nameUnsynced bool      // the file is new, and its folder has not been synced
	dated        time.Time // what the station set, which outlasts its later writes

	// These two are shared with the syncer.
	unsynced atomic.Bool
	lost     atomic.Pointer[error] // a sync failed, and the station has not been told
}

// Share returns the handle to which the file's record locks belong.
func (f *File) Share() *lock.Open { return f.share }

// ReadAt is [io.ReaderAt]'s. It does not allocate.
func (f *File) ReadAt(data []byte, offset int64) (int, error) {
	if f.mode&Read == 0 {
		return 0, ncp.ErrNoReadRights
	}
	if err := f.share.BeginTransfer(offset, int64(len(data)), false); err != nil {
		return 0, err
	}
	defer f.share.EndTransfer()
	n, err := f.host.ReadAt(data, offset)
	if errors.Is(err, io.EOF) {
		return n, err
	}
	return n, f.path.v.refusal(err, ncp.ErrNoReadRights)
}

// WriteAt is [io.WriterAt]'s. It does not allocate. If the disk has no room for
// the file to grow, the file stays as it was.
func (f *File) WriteAt(data []byte, offset int64) (int, error) {
	size, err := f.beginWrite(offset, offset+int64(len(data)))
	if err != nil {
		return 0, err
	}
	defer f.endWrite()
	// What lies past the end goes first, since only that needs room.
	inside := min(max(size-offset, 0), int64(len(data)))
	if _, err = f.host.WriteAt(data[inside:], offset+inside); err != nil {
		if now, _ := f.Size(); now > size && now < offset+int64(len(data)) {
			err = errors.Join(err, f.host.Truncate(size))
		}
	} else {
		_, err = f.host.WriteAt(data[:inside], offset)
	}
	if err != nil {
		return 0, f.path.v.refusal(err, ncp.ErrNoWriteRights)
	}
	return len(data), nil
}

// Truncate cuts the file, or lengthens it with zeros.
func (f *File) Truncate(size int64) error {
	old, err := f.Size()
	if err == nil {
		_, err = f.beginWrite(min(size, old), max(size, old))
	}
	if err != nil {
		return err
	}
	defer f.endWrite()
	return f.path.v.refusal(f.host.Truncate(size), ncp.ErrNoWriteRights)
}

// beginWrite returns the file's size. If it succeeds, endWrite must follow.
func (f *File) beginWrite(start, end int64) (size int64, err error) {
	if f.mode&Write == 0 {
		return 0, ncp.ErrNoWriteRights
	}
	if end > MaxFileSize {
		return 0, ncp.ErrDiskFull
	}
	if err := f.share.BeginTransfer(start, end-start, true); err != nil {
		return 0, err
	}
	if size, err = f.Size(); err != nil {
		f.share.EndTransfer()
	}
	return size, err
}

func (f *File) endWrite() {
	f.share.EndTransfer()
	f.written = true
	if !f.unsynced.Swap(true) {
		f.path.v.syncer.fileChanged(f)
	}
}

// Size returns the file's length now.
func (f *File) Size() (int64, error) {
	size, err := f.host.Seek(0, io.SeekEnd)
	return size, f.path.v.refusal(err, ncp.ErrIO)
}

// Sync puts the file, and its name if that is new, on the disk.
func (f *File) Sync() error {
	if f.mode&Write == 0 {
		return nil
	}
	err := syncFile(f.host)
	if earlier := f.lost.Swap(nil); earlier != nil {
		err = *earlier // the host reports such a failure only once
	}
	if err == nil && f.nameUnsynced {
		err = syncFolder(f.path.v.root, path.Dir(f.hostPath))
		f.nameUnsynced = err != nil
	}
	return f.path.v.refusal(err, ncp.ErrIO)
}

// SetModified dates the file.
func (f *File) SetModified(stamp Stamp) error {
	if !f.mayDate {
		return ncp.ErrNoWriteRights
	}
	dated := stamp.in(f.path.v.location)
	if err := f.date(dated); err != nil {
		return f.path.v.refusal(err, ncp.ErrNoWriteRights)
	}
	f.dated = dated
	return nil
}

// date goes by name, so it first checks that the host has not replaced the file.
func (f *File) date(modified time.Time) error {
	root := f.path.v.root
	opened, err := f.host.Stat()
	if err != nil {
		return err
	}
	if named, err := root.Stat(f.hostPath); err != nil || !os.SameFile(opened, named) {
		return ncp.ErrFailure
	}
	return root.Chtimes(f.hostPath, time.Time{}, modified)
}

// Close puts what was written on the disk. It closes the file even if it returns an error.
func (f *File) Close() error {
	var dating, marking, syncing error
	if f.written && !f.dated.IsZero() {
		dating = f.date(f.dated)
	}
	if f.written {
		marking, syncing = f.markUpdated(), f.Sync()
	}
	return f.path.v.refusal(cmp.Or(syncing, f.release(), dating, marking), ncp.ErrNoWriteRights)
}

// markUpdated notes who wrote the file, and sets the archive bit even if the
// mtime has come out the same.
func (f *File) markUpdated() error {
	v := f.path.v
	v.change.Lock()
	defer v.change.Unlock()
	err := v.records.edit(f.path, func(kept *facts) {
		kept.backedUp = 0
		if f.user != cmp.Or(kept.updater, kept.owner, ncp.Supervisor) {
			kept.updater = f.user
		}
	})
	if errors.Is(err, ncp.ErrNoMemory) {
		return nil // it had no record, so its archive bit is set
	}
	return err
}

func (f *File) release() error {
	f.share.Close()
	f.path.v.open.count(f.path, -1)
	return f.host.Close()
}
