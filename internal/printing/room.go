package printing

import (
	"fmt"
	"io"

	"ncpd/internal/host/diskspace"
)

// A job that a folder has no room for goes on hold, or it would fill the disk
// at every retry and block its queue. But a disk that takes less than minRoom is
// simply full. That is no job's fault, so they all wait as for a printer that is off.
const minRoom = 1 << 20

// measureDisk is replaced by tests.
var measureDisk = diskspace.Of

// checkRoom refuses a job whose copies cannot fit, before any of them is written.
func (f folder) checkRoom(j *job, copies int) error {
	if err := CheckFolder(string(f), j.settings.MountPoint); err != nil {
		return err
	}
	_, free, err := measureDisk(string(f))
	if needed := j.content.Size() * int64(copies); err == nil && free >= minRoom && needed > int64(free) {
		return refusal{fmt.Errorf("it needs %d MiB with its copies, and the disk of %s has %d MiB free: make room and release it, or remove it",
			(needed-1)>>20+1, f, free>>20)}
	}
	return nil
}

// An outputFile refuses the job that fills its disk. How large expanded tabs or a PDF come out shows only then.
type outputFile struct {
	io.Writer
	size int64
}

func (f *outputFile) Write(p []byte) (int, error) {
	n, err := f.Writer.Write(p)
	f.size += int64(n)
	if diskspace.IsFull(err) && f.size >= minRoom {
		err = refusal{fmt.Errorf("the disk had room for only %d MiB of it (%w): make room and release it, or remove it", f.size>>20, err)}
	}
	return n, err
}
