// Package backup writes a data folder and its volumes to one file, and back.
//
// An archive is a tar file in gzip, whose checksum covers all of it. In order:
//
//	manifest.json    the format, and the further volumes
//	data/            ncpd.db, ncpd.toml, history/ and SYS/, as in a data folder
//	volumes/NAME/    each further volume
//	end              empty; without it the archive is incomplete
//
// A directory comes right before what it holds. The large jobs are all in
// history/, and the server's first start returns the waiting ones to their queues.
package backup

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"
)

// format is raised when an older release could no longer restore what is written.
const format = 1

const (
	manifestName = "manifest.json"
	dataTop      = "data"
	volumesTop   = "volumes/"
	endName      = "end"

	maxManifest = 1 << 20
)

// A Manifest describes an archive.
type Manifest struct {
	Format      int       `json:"format"`
	Program     string    `json:"program"`
	Made        time.Time `json:"made"`
	WithVolumes bool      `json:"with_volumes"`
	Volumes     []Volume  `json:"volumes"` // besides SYS
	// StoreID tells one server's backups from another's. The first release's have none.
	StoreID string `json:"store_id,omitempty"`
}

// A Volume is a name and its host folder.
type Volume struct {
	Name string `json:"name"`
	Path string `json:"path"`
	// Inside is set for one in the data folder, which is restored with that.
	Inside bool `json:"inside,omitempty"`
}

// Progress is told how many bytes are done. The total is an estimate.
type Progress func(done, total int64)

var errNoBackup = errors.New("it is not a backup of ncpd, or its start is damaged")

// A reader is an archive that has been read as far as its manifest.
type reader struct {
	Manifest
	unzipped io.Reader
	entries  *tar.Reader
}

func openArchive(file io.Reader) (r reader, err error) {
	if r.unzipped, err = gzip.NewReader(file); err != nil {
		return r, errNoBackup
	}
	r.entries = tar.NewReader(r.unzipped)
	if h, err := r.entries.Next(); err != nil || h.Name != manifestName {
		return r, errNoBackup
	}
	err = json.NewDecoder(io.LimitReader(r.entries, maxManifest)).Decode(&r.Manifest)
	switch {
	case r.Format > format:
		return r, fmt.Errorf("a newer ncpd wrote it in format %d, and this one knows format %d: upgrade ncpd", r.Format, format)
	case err != nil || r.Format < 1:
		return r, errNoBackup
	}
	return r, nil
}

// each visits every entry, and then reads to the end, which checks the checksum.
func (r reader) each(visit func(h *tar.Header, content io.Reader) error) error {
	for {
		h, err := r.entries.Next()
		if err != nil {
			return damaged(err)
		}
		if h.Name == endName {
			_, err := io.Copy(io.Discard, r.unzipped)
			return damaged(err)
		}
		if err := visit(h, r.entries); err != nil {
			return err
		}
	}
}

// A meter counts bytes for a Progress, and ends the work with its context.
type meter struct {
	ctx         context.Context
	progress    Progress
	done, total int64
}

type meteredReader struct {
	*meter
	source io.Reader
}

func (r meteredReader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := r.source.Read(p)
	r.done += int64(n)
	if r.progress != nil {
		r.progress(r.done, max(r.total, r.done))
	}
	return n, err
}
