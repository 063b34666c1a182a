package store

import (
	"os"

	"golang.org/x/sys/unix"
)

// syncData leaves out the file's time, which would cost a second write.
func syncData(file *os.File) error {
	if err := unix.Fdatasync(int(file.Fd())); err != nil {
		return &os.PathError{Op: "sync", Path: file.Name(), Err: err}
	}
	return nil
}
