package pdf

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"crypto/sha256"
	"fmt"
	"io"
	"math"
	"strconv"
)

// A ref is the number of an object in the file.
type ref int

func (r ref) String() string { return strconv.Itoa(int(r)) + " 0 R" }

// maxShared bounds the memory of what has been written. Past it, things are written again.
const maxShared = 20_000

// A file writes PDF objects as they come, and remembers only where each is.
type file struct {
	out     *bufio.Writer // keeps the first error
	size    int64
	err     error
	offsets []int64 // by ref, less one
	shared  map[[sha256.Size]byte]ref

	deflater *zlib.Writer
	deflated bytes.Buffer
}

func newFile(w io.Writer) *file {
	f := &file{out: bufio.NewWriterSize(w, 64<<10), shared: map[[sha256.Size]byte]ref{}}
	f.deflater, _ = zlib.NewWriterLevel(nil, zlib.BestSpeed) // the level is valid
	f.printf("%%PDF-1.4\n%%\xe2\xe3\xcf\xd3\n")
	return f
}

func (f *file) printf(format string, args ...any) {
	n, err := fmt.Fprintf(f.out, format, args...)
	f.size, f.err = f.size+int64(n), err
}

// reserve numbers an object that is written later.
func (f *file) reserve() ref {
	f.offsets = append(f.offsets, 0)
	return ref(len(f.offsets))
}

// define writes a reserved object: a dictionary with these entries, and a stream unless that is nil.
func (f *file) define(r ref, entries string, stream []byte) ref {
	f.offsets[r-1] = f.size
	if stream == nil {
		f.printf("%d 0 obj\n<<%s>>\nendobj\n", int(r), entries)
		return r
	}
	f.deflated.Reset()
	f.deflater.Reset(&f.deflated)
	_, _ = f.deflater.Write(stream) // a buffer takes everything
	_ = f.deflater.Close()
	f.printf("%d 0 obj\n<<%s/Filter/FlateDecode/Length %d>>\nstream\n%s\nendstream\nendobj\n", int(r), entries, f.deflated.Len(), f.deflated.Bytes())
	return r
}

func (f *file) add(entries string, stream []byte) ref { return f.define(f.reserve(), entries, stream) }

// share is add for what many pages may have, such as a letterhead. It writes each such thing once.
func (f *file) share(entries string, stream []byte) ref {
	hash := sha256.New()
	hash.Write([]byte(entries))
	hash.Write(stream)
	key := [sha256.Size]byte(hash.Sum(nil))
	if len(f.shared) == maxShared {
		clear(f.shared)
	}
	if f.shared[key] == 0 {
		f.shared[key] = f.add(entries, stream)
	}
	return f.shared[key]
}

func (f *file) end(catalog, info ref) error {
	table := f.size
	f.printf("xref\n0 %d\n0000000000 65535 f \n", len(f.offsets)+1)
	for _, offset := range f.offsets {
		f.printf("%010d 00000 n \n", offset)
	}
	f.printf("trailer\n<</Size %d/Root %v/Info %v>>\nstartxref\n%d\n%%%%EOF\n", len(f.offsets)+1, catalog, info, table)
	return f.out.Flush()
}

// appendNumbers writes each number with a space after it. PDF has no exponents.
func appendNumbers(b []byte, numbers ...float64) []byte {
	for _, n := range numbers {
		b = append(strconv.AppendFloat(b, math.Round(n*1e5)/1e5, 'f', -1, 64), ' ')
	}
	return b
}

func numbers(n ...float64) string { return string(appendNumbers(nil, n...)) }
