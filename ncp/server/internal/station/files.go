package station

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"slices"

	"ncpd/internal/files/volume"
	"ncpd/ncp"
	"ncpd/qms"
)

// How many files one station may have open.
const (
	maxOpenFiles        = 1000
	maxFilesBeforeLogin = 16
)

// Handles are a station's open files and its directory handles.
type Handles struct {
	// series is the upper half of every file handle, and is drawn at random. AUTO.VLM goes
	// on using a lost connection's handles, which must not reach the next one's files.
	series uint16

	open map[uint32]OpenFile
	last uint16      // numbers go round, so that a stale handle does not reach the next file
	dirs []DirHandle // by number

	Scans []TrusteeScan // the oldest first
}

// Content is what a volume's file and a job's have in common.
type Content interface {
	io.ReaderAt
	io.WriterAt
	Size() (int64, error)
	Truncate(size int64) error
	Sync() error
}

// An OpenFile is either a volume's file, which belongs to a task, or a job's.
type OpenFile struct {
	File *volume.File
	Job  *qms.File

	task        uint8
	beforeLogin bool
}

// Content returns whichever file it is.
func (f OpenFile) Content() Content {
	if f.Job != nil {
		return f.Job
	}
	return f.File
}

// File returns what a file handle stands for.
func (h *Handles) File(number uint32) (OpenFile, error) {
	f, ok := h.open[number]
	if !ok {
		return f, ncp.ErrBadFileHandle
	}
	return f, nil
}

// CheckRoom refuses if no further file handle can be made.
func (h *Handles) CheckRoom() error {
	if len(h.open) >= maxOpenFiles {
		h.DropRevokedJobs()
	}
	if len(h.open) >= maxOpenFiles {
		return ncp.ErrOutOfHandles
	}
	return nil
}

func (h *Handles) add(f OpenFile) uint32 {
	for {
		h.last++
		number := uint32(h.series)<<16 | uint32(h.last)
		if _, taken := h.open[number]; !taken && h.last != 0 {
			h.open[number] = f
			return number
		}
	}
}

// AddJob makes a handle for a job's file, which the queue engine closes. CheckRoom comes first.
func (h *Handles) AddJob(file *qms.File) uint32 { return h.add(OpenFile{Job: file}) }

// DropRevokedJobs frees the handles of jobs that were started, finished or
// removed, since not every client closes them.
func (h *Handles) DropRevokedJobs() {
	maps.DeleteFunc(h.open, func(_ uint32, f OpenFile) bool { return f.Job != nil && f.Job.Revoked() })
}

// An Opener opens a volume's file with a user's rights.
type Opener func(volume.User) (*volume.File, volume.Info, error)

// Open makes a handle for the file that open gives. The room is checked first,
// since opening may empty the file.
func (c *Call) Open(open Opener) (number uint32, info volume.Info, err error) {
	if err := c.Files.CheckRoom(); err != nil {
		return 0, info, err
	}
	f := OpenFile{task: c.Task, beforeLogin: c.User() == 0}
	if f.beforeLogin && len(c.Files.open) >= maxFilesBeforeLogin {
		return 0, info, ncp.ErrOutOfHandles
	}
	if !c.Server.files.take(f) {
		return 0, info, ncp.ErrOutOfHandles
	}
	f.File, info, err = open(c.VolumeUser())
	if err != nil {
		c.Server.files.giveBack(f)
		return 0, info, err
	}
	f.File.Share().SetTask(c.Task)
	return c.Files.add(f), info, nil
}

// Close frees a file handle.
func (c *Call) Close(number uint32) error {
	f, err := c.Files.File(number)
	switch {
	case err != nil:
		return err
	case f.Job != nil:
		delete(c.Files.open, number)
		return nil
	case f.task != c.Task && f.task != 0 && c.Task != 0:
		return nil // a child program closes the handles that it inherited, which its parent still uses
	}
	return cmp.Or(c.closeVolumeFile(number), c.Tracker.LocksChanged(c.Task))
}

func (s *Station) closeVolumeFile(number uint32) error {
	f := s.Files.open[number]
	delete(s.Files.open, number)
	defer s.Server.files.giveBack(f)
	return f.File.Close()
}

// Read appends up to count bytes of a file to the reply, and returns how many. The file's end is no error.
func (c *Call) Read(f OpenFile, offset int64, count int) (int, error) {
	start := len(c.Out)
	c.Out = slices.Grow(c.Out, count)
	n, err := f.Content().ReadAt(c.Out[start:start+count], offset)
	c.Out = c.Out[:start+n]
	if errors.Is(err, io.EOF) {
		return n, nil
	}
	return n, err
}

// Write stores the request's next count bytes in a file. A count of 0 sets the file's length.
func (c *Call) Write(f OpenFile, offset int64, count int) error {
	data := c.In.Bytes(count)
	if err := c.In.Err(); err != nil {
		return err
	}
	if count == 0 {
		c.Detach() // freeing a large file's blocks is slow
		return f.Content().Truncate(offset)
	}
	_, err := f.Content().WriteAt(data, offset)
	return err
}

// everyTask stands for all of a station's tasks.
const everyTask = 0

// EndTask frees what a task holds. It leaves queue jobs open, since NETX ends
// its task after every command, even while it captures a printer.
func (s *Station) EndTask(ended uint8) {
	ends := func(task uint8) bool { return task == ended || ended == everyTask }
	s.Tracker.EndTasks(ends)
	for number, f := range s.Files.open {
		if f.File == nil || !ends(f.task) {
			continue
		}
		if err := s.closeVolumeFile(number); err != nil {
			s.Server.Log.Warn("cannot close a station's file", "connection", s.Number, "error", err)
		}
	}
	if ended == everyTask {
		s.Locks.EndAll()
	} else {
		s.Locks.EndTask(ended)
	}
	_ = s.Tracker.LocksChanged(ended) // a failure is logged, and no call can report it
	for number, dir := range s.Files.dirs {
		if dir.Temporary && ends(dir.Task) {
			s.Files.dirs[number] = DirHandle{}
		}
	}
	s.Files.Scans = slices.DeleteFunc(s.Files.Scans, func(scan TrusteeScan) bool { return ends(scan.Task) })
}

// resetFiles closes every handle, as for a new connection and at logout.
func (s *Station) resetFiles() {
	s.EndTask(everyTask)
	s.Files.open = map[uint32]OpenFile{}
	s.Files.dirs = []DirHandle{loginHandle: {Path: s.Server.Volumes.Login()}}
}
