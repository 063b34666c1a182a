package daemon

import (
	"bytes"
	"io"
	"os"
	"path/filepath"

	"ncpd/internal/store"
	"ncpd/qms"
)

// jobData is where package qms keeps the bytes of small jobs.
const jobData store.Bucket = "job data"

// openJob reads a started job without taking it into service.
func (c *core) openJob(dir string, j qms.Entry) (io.ReadCloser, error) {
	if small, err := c.store.Read(jobData, store.Key(j.ID)); err != nil || int64(len(small)) == j.Size() {
		return io.NopCloser(bytes.NewReader(small)), err
	}
	if j.In == nil {
		return os.Open(filepath.Join(dir, historyDir, j.FileName()))
	}
	folder, err := c.volumes.OpenFolder(j.In.Folder)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	return folder.Open(j.FileName())
}
