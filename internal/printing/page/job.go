package page

import (
	"fmt"
	"io"
)

// A Source reads a job for an interpreter. It keeps the first error, which bufio
// would report only once, perhaps to a Peek that does not look at it.
type Source struct {
	Job io.Reader
	err error
}

func (s *Source) Read(b []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.Job.Read(b)
	}
	return n, s.err
}

// A Tray takes a printer's pages as they end.
type Tray interface {
	// Add takes a page, which may be blank.
	Add(*Page) error
	// LeaveOut notes something that would have made marks and does not, and why.
	LeaveOut(what string)
}

// An Unprintable error lies with the job itself, and says why it makes no pages.
type Unprintable string

func (u Unprintable) Error() string { return string(u) }

// TooLarge refuses a job that is past a limit.
func TooLarge(limit int, unit string) error {
	return Unprintable(fmt.Sprintf("it has over %d %s (print it in parts, or to a real printer)", limit, unit))
}
