// Package shadow keeps the blocks of files that are about to change, so that the files can still be read as they were.
// Nothing in it is for two goroutines at once.
package shadow

import (
	"errors"
	"io"
	"os"
)

const blockSize = 16 << 10

// A Spill is the one file in which all blocks are kept.
type Spill struct {
	file  *os.File
	size  int64
	block []byte
}

// NewSpill makes one in a folder.
func NewSpill(folder string) (*Spill, error) {
	file, err := os.CreateTemp(folder, "kept-")
	return &Spill{file: file, block: make([]byte, blockSize)}, err
}

// Close removes it.
func (s *Spill) Close() error { return errors.Join(s.file.Close(), os.Remove(s.file.Name())) }

// A File is a size, and the blocks that were kept.
type File struct {
	spill *Spill
	size  int64
	kept  map[int64]int64 // from a block's offset in the file to that in the spill
}

// Shadow returns a File that has kept nothing.
func (s *Spill) Shadow(size int64) *File { return &File{spill: s, size: size} }

// Size returns the size that the file had.
func (f *File) Size() int64 { return f.size }

// IsWhole reports whether the live file is not needed any more.
func (f *File) IsWhole() bool {
	for block := int64(0); block < f.size; block += blockSize {
		if _, kept := f.kept[block]; !kept {
			return false
		}
	}
	return true
}

// Keep copies the blocks of a range from the live file, unless it has them.
func (f *File) Keep(live io.ReaderAt, start, end int64) error {
	s := f.spill
	for block := start - start%blockSize; block < min(end, f.size) && start < end; block += blockSize {
		if _, kept := f.kept[block]; kept {
			continue
		}
		n, err := live.ReadAt(s.block, block)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if _, err := s.file.WriteAt(s.block[:n], s.size); err != nil {
			return err
		}
		if f.kept == nil {
			f.kept = map[int64]int64{}
		}
		f.kept[block] = s.size
		s.size += blockSize
	}
	return nil
}

// A View is the kept blocks over the live file. Writing to it changes only what is kept.
type View struct {
	*File
	live io.ReaderAt
}

// Over returns the file as it was.
func (f *File) Over(live io.ReaderAt) View { return View{f, live} }

// Truncate sets the size.
func (v View) Truncate(size int64) error {
	v.size = size
	return nil
}

// WriteAt ignores what lies past the size.
func (v View) WriteAt(p []byte, offset int64) (int, error) {
	if err := v.Keep(v.live, offset, offset+int64(len(p))); err != nil {
		return 0, err
	}
	return v.eachPart(p, offset, func(part []byte, at int64, kept bool) (int, error) {
		if !kept {
			return len(part), nil
		}
		return v.spill.file.WriteAt(part, at)
	})
}

// ReadAt is for ranges within the size.
func (v View) ReadAt(p []byte, offset int64) (int, error) {
	if v.kept == nil {
		return v.live.ReadAt(p, offset)
	}
	return v.eachPart(p, offset, func(part []byte, at int64, kept bool) (int, error) {
		if kept {
			return v.spill.file.ReadAt(part, at)
		}
		return v.live.ReadAt(part, at)
	})
}

// eachPart cuts a range at the blocks' ends, and says where each part is.
func (v View) eachPart(p []byte, offset int64, use func(part []byte, at int64, kept bool) (int, error)) (done int, err error) {
	for done < len(p) && err == nil {
		at := offset + int64(done)
		within := at % blockSize
		spilled, kept := v.kept[at-within]
		if kept {
			at = spilled + within
		}
		var n int
		n, err = use(p[done:min(len(p), done+int(blockSize-within))], at, kept)
		done += n
	}
	return done, err
}
