package qms

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"

	"ncpd/internal/store"
)

// A started job's bytes are checked each time that they are handed out: a small
// job's by the store, and a large one's against the checksum in its record.

var errChanged = errors.New("its bytes have changed since it was sent: check the disk, and send the job again")

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func checksumOf(content io.Reader) (uint32, error) {
	sum := crc32.New(castagnoli)
	_, err := io.Copy(sum, content)
	return sum.Sum32(), err
}

// readSmall returns a started small job's bytes.
func (e *Engine) readSmall(j *Job) ([]byte, error) {
	var content []byte
	_, err := e.config.Store.Read(jobDataBucket, store.Key(j.ID), store.Bytes(&content))
	switch {
	case errors.Is(err, store.ErrDamaged):
		return nil, errChanged
	case err == nil && int64(len(content)) != j.size:
		return nil, fmt.Errorf("the store has %d of its %d bytes", len(content), j.size)
	}
	return content, err
}

// openLarge opens a started large job's file, in its queue's folder or, if that is "", in the history's.
func (e *Engine) openLarge(j *Job, folder string) (file *os.File, err error) {
	if folder == "" {
		file, err = os.Open(filepath.Join(e.config.HistoryDir, j.FileName()))
	} else {
		file, err = e.openIn(folder, j.FileName())
	}
	if err != nil {
		return nil, err
	}
	if err := j.checkFile(file); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func (j *Job) checkFile(file *os.File) error {
	if err := j.checkSize(file); err != nil || !j.hasChecksum {
		return err
	}
	sum, err := checksumOf(io.NewSectionReader(file, 0, j.size))
	if err == nil && sum != j.checksum {
		return errChanged
	}
	return err
}

func (j *Job) checkSize(file *os.File) error {
	info, err := file.Stat()
	if err == nil && info.Size() != j.size {
		return fmt.Errorf("%s has %d bytes and should have %d", j.FileName(), info.Size(), j.size)
	}
	return err
}

// openForService fills the File of a job that the session has just taken.
func (s *Session) openForService(entry Entry) (err error) {
	var disk *os.File
	var memory []byte
	if entry.small {
		memory, err = s.engine.readSmall(entry.Job)
	} else {
		s.beforeWait() // the check reads the whole file
		disk, err = s.engine.openLarge(entry.Job, entry.In.Folder)
	}
	if err == nil {
		entry.file.fill(entry.size, disk, memory)
	}
	return err
}

// Content reads a job that was started, in its queue or in the history, without taking it into service.
func (e *Engine) Content(entry Entry) (Content, error) {
	j := entry.Job
	var folder string
	switch {
	case entry.In != nil:
		folder = entry.In.Folder
	case j.isOpen():
		return nil, fmt.Errorf("job %d was never completed, so its bytes were not kept: send it again", j.ID)
	case !j.Kept:
		return nil, fmt.Errorf("job %d was larger than the whole history, or the disk was short of room, so its bytes were not kept: send it again", j.ID)
	}
	if j.small {
		content, err := e.readSmall(j)
		if err != nil {
			return nil, fmt.Errorf("job %d: %w", j.ID, err)
		}
		return smallContent{bytes.NewReader(content)}, nil
	}
	file, err := e.openLarge(j, folder)
	switch {
	case err == nil:
		return file, nil
	case entry.In == nil && !errors.Is(err, errChanged):
		return nil, fmt.Errorf("the history lacks the bytes of job %d: %w: send it again", j.ID, err)
	}
	return nil, fmt.Errorf("job %d: %w", j.ID, err)
}

// Content is a job's bytes.
type Content interface {
	io.ReadCloser
	io.ReaderAt
}

type smallContent struct{ *bytes.Reader }

func (smallContent) Close() error { return nil }
