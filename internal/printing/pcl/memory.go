package pcl

import (
	"slices"

	"ncpd/internal/printing/page"
)

// The limits of each kind of download: fonts, patterns and macros. A LaserJet 4 came with 2 MiB for all.
const (
	maxDownloads    = 1000
	maxDownloadSize = 16 << 20
)

// The actions of the commands that control downloads.
type action int

const (
	deleteAll action = iota
	deleteTemporary
	deleteOne
	makeTemporary
	makePermanent
)

// actions are by their numbers for fonts and patterns.
var actions = map[int]action{0: deleteAll, 1: deleteTemporary, 2: deleteOne, 4: makeTemporary, 5: makePermanent}

// A memory holds one kind of download.
type memory[T any] struct {
	items []*download[T]
	size  int
}

type download[T any] struct {
	id        int
	value     T
	size      int
	permanent bool // it outlasts a reset
}

func (m *memory[T]) find(id int) *download[T] {
	if at := slices.IndexFunc(m.items, func(d *download[T]) bool { return d.id == id }); at >= 0 {
		return m.items[at]
	}
	return nil
}

func (m *memory[T]) get(id int) (value T, ok bool) {
	if d := m.find(id); d != nil {
		return d.value, true
	}
	return value, false
}

// put replaces any download that has the ID.
func (m *memory[T]) put(id int, value T, size int) error {
	m.control(deleteOne, id)
	if len(m.items) == maxDownloads {
		return page.TooLarge(maxDownloads, "fonts, patterns or macros at once")
	}
	m.items = append(m.items, &download[T]{id: id, value: value})
	return m.grow(m.items[len(m.items)-1], size)
}

func (m *memory[T]) grow(d *download[T], size int) error {
	d.size, m.size = d.size+size, m.size+size
	if m.size > maxDownloadSize {
		return page.TooLarge(maxDownloadSize>>20, "MiB of fonts, patterns or macros at once")
	}
	return nil
}

func (m *memory[T]) control(a action, id int) {
	m.items = slices.DeleteFunc(m.items, func(d *download[T]) bool {
		if d.id == id && (a == makeTemporary || a == makePermanent) {
			d.permanent = a == makePermanent
		}
		deleted := a == deleteAll || a == deleteTemporary && !d.permanent || a == deleteOne && d.id == id
		if deleted {
			m.size -= d.size
		}
		return deleted
	})
}
