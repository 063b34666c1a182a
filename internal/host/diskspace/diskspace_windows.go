package diskspace

import (
	"errors"

	"golang.org/x/sys/windows"
)

// Of returns the size of the disk under a folder, and how much of it this user may still fill, in bytes.
func Of(folder string) (total, free uint64, err error) {
	name, err := windows.UTF16PtrFromString(folder)
	if err != nil {
		return 0, 0, err
	}
	err = windows.GetDiskFreeSpaceEx(name, &free, &total, nil)
	return total, free, err
}

// IsFull reports whether a write failed for lack of room.
func IsFull(err error) bool {
	return errors.Is(err, windows.ERROR_DISK_FULL) || errors.Is(err, windows.ERROR_HANDLE_DISK_FULL)
}
