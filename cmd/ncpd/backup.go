package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"ncpd/internal/config"
	"ncpd/internal/host/datadir"
	"ncpd/internal/host/hostpath"
	"ncpd/internal/operate/admin"
	"ncpd/internal/operate/backup"
)

type backupCommand struct {
	File    string `arg:"" type:"path" help:"The archive to write, outside the data folder and the volumes. This server's earlier backup of that name is replaced."`
	Volumes bool   `default:"true" negatable:"" help:"Include the volumes' files (the default). Jobs are included either way."`
	quietFlag
}

func (c *backupCommand) origin(a *app) (origin backup.Origin, err error) {
	if c.File == "-" {
		return origin, errors.New("a backup cannot go to standard output, since it must appear whole: name a file")
	}
	dir, err := a.dataDir()
	if err != nil {
		return origin, err
	}
	if _, err := os.Stat(filepath.Join(dir, datadir.Store)); err != nil {
		return origin, fmt.Errorf("there is nothing to back up: %w: check --data and NCPD_DATA", err)
	}
	settings, err := config.Load(dir)
	if err == nil {
		err = act(a, admin.ShowOrigin, admin.None{}, keepIn(&origin))
	}
	origin.Dir = dir
	isServed := func(v config.Volume, served backup.Volume) bool {
		return v.Name.Text == served.Name && hostpath.Encloses(v.Path, served.Path) && hostpath.Encloses(served.Path, v.Path)
	}
	if err == nil && !slices.EqualFunc(settings.Volumes, origin.Volumes, isServed) {
		err = fmt.Errorf("no backup was made: %s names other volumes than the running server has: restart it, or undo the change", datadir.Settings)
	}
	return origin, err
}

func (c *backupCommand) Run(a *app) error {
	origin, err := c.origin(a)
	if err != nil {
		return err
	}
	var packed admin.Packed
	progress := a.newProgress("Backing up", c.Quiet)
	err = origin.Write(c.File, func(w io.Writer) error {
		return a.administer(func(target admin.Target) (err error) {
			packed, err = admin.Pack(a.ctx, target, admin.PackRequest{WithVolumes: c.Volumes, Program: nameAndVersion()}, w, progress.show)
			return err
		})
	})
	if err == nil {
		progress.show(packed.Bytes, packed.Bytes)
	}
	if progress.end(err); err != nil {
		return err
	}
	for _, path := range packed.Written {
		a.warn("%s was open for writing and is not transactional, so its program may have been in the middle of a change", path)
	}
	for _, doubt := range packed.Doubts {
		a.warn("%s", doubt)
	}
	if packed.FurtherDoubts > 0 {
		a.warn("%d further files are left out", packed.FurtherDoubts)
	}
	for _, id := range packed.Lost {
		a.warn("the file of job %d was missing already, so the job has no bytes in the backup", id)
	}
	if c.Volumes {
		if err := act(a, admin.NoteBackup, packed.Moment, keepIn(new(admin.None))); err != nil {
			a.warn("the backup is good, but the server cannot note that: %v", err)
		}
	}
	if c.Quiet {
		return nil
	}
	return a.say("Backed up %d files (%s) to %s%s.", packed.Files, megabytes(packed.Bytes), c.File, when(!c.Volumes, ", without the volumes"))
}
