package volume

import (
	"cmp"
	"io"
	"os"
	"path"
	"time"

	"ncpd/ncp"
)

// A File is one station's open of a file, for one goroutine at a time. Nothing
// is buffered: every other open sees a write at once.
type File struct {
	host     *os.File
	path     Path
	hostPath string
	mode     Mode
	mayDate  bool

	written      bool
	nameUnsynced bool      // the file is new, and its folder has not been synced
	dated        time.Time // what the station set, which outlasts its later writes
}

// ReadAt is [io.ReaderAt]'s. It does not allocate.
func (f *File) ReadAt(data []byte, offset int64) (int, error) {
	if f.mode&Read == 0 {
		return 0, ncp.ErrNoReadRights
	}
	n, err := f.host.ReadAt(data, offset)
	if err == io.EOF {
		return n, err
	}
	return n, f.path.v.refusal(err, ncp.ErrNoReadRights)
}

// WriteAt is [io.WriterAt]'s. It does not allocate.
func (f *File) WriteAt(data []byte, offset int64) (int, error) {
	if err := f.startWrite(offset + int64(len(data))); err != nil {
		return 0, err
	}
	n, err := f.host.WriteAt(data, offset)
	return n, f.path.v.refusal(err, ncp.ErrNoWriteRights)
}

// Truncate cuts the file, or lengthens it with zeros.
func (f *File) Truncate(size int64) error {
	if err := f.startWrite(size); err != nil {
		return err
	}
	return f.path.v.refusal(f.host.Truncate(size), ncp.ErrNoWriteRights)
}

func (f *File) startWrite(end int64) error {
	if f.mode&Write == 0 {
		return ncp.ErrNoWriteRights
	}
	if end > MaxFileSize {
		return ncp.ErrDiskFull
	}
	f.written = true
	return nil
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
	err := f.host.Sync()
	if err == nil && f.nameUnsynced {
		err = syncFolder(f.path.v.root, path.Dir(f.hostPath))
		f.nameUnsynced = err != nil
	}
	return f.path.v.refusal(err, ncp.ErrIO)
}

// SetModified dates the file with a wall clock's reading, taken to be in the
// volume's time zone.
func (f *File) SetModified(clock time.Time) error {
	if !f.mayDate {
		return ncp.ErrNoWriteRights
	}
	year, month, day := clock.Date()
	hour, minute, second := clock.Clock()
	dated := time.Date(year, month, day, hour, minute, second, 0, f.path.v.location)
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

// Close closes the file, even if it returns an error.
func (f *File) Close() error {
	var dating, marking error
	if f.written && !f.dated.IsZero() {
		dating = f.date(f.dated)
	}
	if f.written {
		marking = f.markForArchive()
	}
	return f.path.v.refusal(cmp.Or(f.release(), dating, marking), ncp.ErrNoWriteRights)
}

// markForArchive sets the archive bit even if the mtime has come out the same.
func (f *File) markForArchive() error {
	v := f.path.v
	if v.records.get(f.path).backedUp == 0 {
		return nil
	}
	v.change.Lock()
	defer v.change.Unlock()
	kept := v.records.get(f.path)
	kept.backedUp = 0
	return v.records.set(f.path, kept)
}

func (f *File) release() error {
	f.path.v.open.count(f.path, -1)
	return f.host.Close()
}
