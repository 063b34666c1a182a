package client

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"sync"
	"sync/atomic"

	"ncpd/ncp"
)

// MaxFileSize is the most that NetWare's 32-bit sizes can say.
const MaxFileSize = math.MaxUint32

var errTooLarge = fmt.Errorf("%w: a file on NetWare must be smaller than 4 GiB", fs.ErrInvalid)

// Sharing is what other stations may not do while a file is open. If one does
// so already, the open fails with [ncp.ErrFileInUse].
type Sharing uint16

// DenyRead and DenyWrite can be combined.
const (
	DenyNone  Sharing = 0
	DenyRead  Sharing = 0x04
	DenyWrite Sharing = 0x08
)

const (
	// No other mode is used: given "open or create", mars_nwe empties a file that exists.
	openOld, createNew = 0x01, 0x08

	forReading, forWriting = 0x01, 0x02
)

// A File is an open file. It is safe for concurrent use. Nothing is cached, so
// large reads and writes are the fast ones.
type File struct {
	volume  *FS
	name    string
	handle  uint32
	access  uint16
	appends bool
	details Details // when it was opened
	closed  atomic.Bool

	mu     sync.Mutex // guards offset
	offset int64
}

func (v *FS) open(name string, mode uint8, attributes Attributes, access uint16) (handle uint32, d Details, err error) {
	err = v.callForHandle(1, name, func(w *ncp.Writer) {
		w.U8(mode)
		w.U16LE(uint16(Hidden | System | attributes))
		w.U32LE(wantedDetails)
		w.U32LE(uint32(attributes))
		w.U16LE(access)
	}, func(r *ncp.Reader) { handle = r.U32LE(); r.Bytes(2); d.read(r) })
	return handle, d, err
}

// Open opens a directory, or a [File] for reading, which it shares with all.
func (v *FS) Open(name string) (fs.File, error) {
	d, err := v.details(name, v.space)
	if err != nil {
		return nil, failed("open", name, err)
	}
	if d.Attributes&Directory != 0 {
		return &openDirectory{volume: v, name: name, info: v.info(name, d)}, nil
	}
	f, err := v.OpenFile(name, os.O_RDONLY, DenyNone)
	if err != nil {
		return nil, err
	}
	return f, nil
}

// Create makes or empties a file, and opens it for this station alone to read and write.
func (v *FS) Create(name string) (*File, error) {
	return v.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_TRUNC, DenyRead|DenyWrite)
}

// OpenFile is like [os.OpenFile], and knows O_RDONLY, O_WRONLY, O_RDWR, O_APPEND, O_CREATE, O_EXCL and O_TRUNC.
func (v *FS) OpenFile(name string, flag int, sharing Sharing) (*File, error) {
	f := &File{volume: v, name: name, access: forReading, appends: flag&os.O_APPEND != 0}
	if flag&os.O_RDWR != 0 {
		f.access |= forWriting
	} else if flag&os.O_WRONLY != 0 {
		f.access = forWriting
	}
	access, mayCreate := f.access|uint16(sharing), flag&os.O_CREATE != 0
	err := fs.ErrNotExist
	if !mayCreate || flag&os.O_EXCL == 0 {
		f.handle, f.details, err = v.open(name, openOld, 0, access)
		err = lookedUp(err)
	}
	if mayCreate && errors.Is(err, fs.ErrNotExist) {
		f.handle, f.details, err = v.open(name, createNew, 0, access)
		err = v.orExists(name, err)
	}
	if err != nil {
		return nil, failed("open", name, err)
	}
	if flag&os.O_TRUNC != 0 && f.details.Size > 0 {
		if err := f.Truncate(0); err != nil {
			return nil, errors.Join(err, f.Close())
		}
	}
	return f, nil
}

// usable keeps a closed file's handle off the wire, where it may be another file's by now.
func (f *File) usable(access uint16, offset int64) error {
	switch {
	case f.closed.Load():
		return fs.ErrClosed
	case f.access&access != access:
		return fmt.Errorf("%w: the file was not opened for that", fs.ErrPermission)
	case offset < 0:
		return fmt.Errorf("%w: the offset is negative", fs.ErrInvalid)
	}
	return nil
}

func (f *File) call(function uint8, decode func(*ncp.Reader)) error {
	if err := f.usable(0, 0); err != nil {
		return err
	}
	return f.volume.conn.do(f.volume.ctx, function, 0, func(w *ncp.Writer) { putHandle(w, f.handle) }, decode)
}

func (f *File) size() (size uint32, err error) {
	err = f.call(71, func(r *ncp.Reader) { size = r.U32BE() })
	return size, err
}

// Stat gives the file's present size, and the other details as they were when it was opened.
func (f *File) Stat() (_ fs.FileInfo, err error) {
	d := f.details
	if d.Size, err = f.size(); err != nil {
		return nil, failed("stat", f.name, err)
	}
	return f.volume.info(f.name, d), nil
}

// ReadAt implements [io.ReaderAt].
func (f *File) ReadAt(p []byte, offset int64) (n int, err error) {
	if err := f.usable(forReading, offset); err != nil {
		return 0, failed("read", f.name, err)
	}
	for room := int(min(int64(len(p)), max(MaxFileSize-offset, 0))); n < room; {
		more, err := f.volume.conn.readSome(f.volume.ctx, f.handle, offset+int64(n), p[n:room])
		if err != nil {
			return n, failed("read", f.name, err)
		}
		if more == 0 {
			break
		}
		n += more
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

// WriteAt implements [io.WriterAt].
func (f *File) WriteAt(p []byte, offset int64) (n int, err error) {
	if err = f.usable(forWriting, offset); err == nil && offset > MaxFileSize-int64(len(p)) {
		err = errTooLarge
	}
	for err == nil && n < len(p) {
		var more int
		more, err = f.volume.conn.writeSome(f.volume.ctx, f.handle, offset+int64(n), p[n:])
		n += more
	}
	return n, failed("write", f.name, err)
}

// Read implements [io.Reader].
func (f *File) Read(p []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	n, err := f.ReadAt(p, f.offset)
	f.offset += int64(n)
	if n > 0 && errors.Is(err, io.EOF) {
		return n, nil
	}
	return n, err
}

// Write implements [io.Writer]. With O_APPEND it asks for the size first, so
// two stations that append at once need [DenyWrite].
func (f *File) Write(p []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.appends {
		size, err := f.size()
		if err != nil {
			return 0, failed("write", f.name, err)
		}
		f.offset = int64(size)
	}
	n, err := f.WriteAt(p, f.offset)
	f.offset += int64(n)
	return n, err
}

// Seek implements [io.Seeker].
func (f *File) Seek(offset int64, whence int) (int64, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch whence {
	case io.SeekStart:
	case io.SeekCurrent:
		offset += f.offset
	case io.SeekEnd:
		size, err := f.size()
		if err != nil {
			return 0, failed("seek", f.name, err)
		}
		offset += int64(size)
	default:
		return 0, failed("seek", f.name, fs.ErrInvalid)
	}
	if err := f.usable(0, offset); err != nil {
		return 0, failed("seek", f.name, err)
	}
	f.offset = offset
	return offset, nil
}

// Truncate sets the file's size.
func (f *File) Truncate(size int64) error {
	err := f.usable(forWriting, size)
	if err == nil && size > MaxFileSize {
		err = errTooLarge
	}
	if err == nil {
		err = f.volume.conn.writePiece(f.volume.ctx, f.handle, size, nil)
	}
	return failed("truncate", f.name, err)
}

// Sync returns once the server has the file on its disk.
func (f *File) Sync() error { return failed("sync", f.name, f.call(59, nil)) }

// Close closes the file, even if its volume's context has ended.
func (f *File) Close() error {
	if f.closed.Swap(true) {
		return failed("close", f.name, fs.ErrClosed)
	}
	ctx, cancel := tidying(f.volume.ctx)
	defer cancel()
	return failed("close", f.name, f.volume.conn.do(ctx, 66, 0, func(w *ncp.Writer) { putHandle(w, f.handle) }, nil))
}
