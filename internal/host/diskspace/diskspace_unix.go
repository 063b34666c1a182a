//go:build unix

// Package diskspace asks the host how full a disk is.
package diskspace

import (
	"errors"
	"syscall"
)

// Of returns the size of the disk under a folder, and how much of it this user may still fill, in bytes.
func Of(folder string) (total, free uint64, err error) {
	var disk syscall.Statfs_t
	err = syscall.Statfs(folder, &disk)
	return disk.Blocks * uint64(disk.Bsize), disk.Bavail * uint64(disk.Bsize), err
}

// IsFull reports whether a write failed for lack of room: on the disk, in a quota, or in a file.
func IsFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG)
}
