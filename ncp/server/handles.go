package server

import (
	"maps"

	"ncpd/ncp"
	"ncpd/qms"
)

const maxOpenFiles = 255

// fileState is a connection's file and directory handles.
type fileState struct {
	jobs map[uint32]*qms.File
	last uint32
}

// resetFiles closes every handle, as for a new connection and at logout.
func (c *conn) resetFiles() { c.files = fileState{jobs: map[uint32]*qms.File{}} }

// checkRoom refuses if no further file handle can be made.
func (f *fileState) checkRoom() error {
	if len(f.jobs) >= maxOpenFiles {
		return ncp.ErrOutOfHandles
	}
	return nil
}

// addJob makes a handle for a job's file, which the queue engine closes.
func (f *fileState) addJob(file *qms.File) uint32 {
	f.last++
	f.jobs[f.last] = file
	return f.last
}

// dropRevokedJobs frees the handles of jobs that were started, finished or
// removed, since not every client closes them.
func (f *fileState) dropRevokedJobs() {
	maps.DeleteFunc(f.jobs, func(_ uint32, file *qms.File) bool { return file.Revoked() })
}
