package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"ncpd/internal/files/volume"
	"ncpd/internal/host/datadir"
	"ncpd/internal/operate/admin"
	"ncpd/internal/operate/backup"
)

type restoreCommand struct {
	File          string            `arg:"" type:"path" help:"An archive that ncpd backup wrote."`
	Volume        map[string]string `placeholder:"NAME=FOLDER" mapsep:"none" help:"Put a further volume in this folder, which must be empty or missing."`
	OriginalPaths bool              `help:"Put further volumes where they were. Those folders must be empty or missing."`
	KeepVolume    []string          `placeholder:"NAME" help:"Do not restore this volume's files, but use those that are there."`
	quietFlag

	List     bool   `group:"Single files" help:"Restore nothing, but list the volumes' files in the archive."`
	Only     string `group:"Single files" placeholder:"PATH" help:"Bring only this file or directory back, such as SYS:DATA/ACCT.DBF, to a server that exists and may be running."`
	Replace  bool   `group:"Single files" help:"Replace files that exist. They are kept for salvage."`
	jsonFlag `embed:"" group:"Single files"`
}

// runOnPart lists a part of the archive, or brings it back.
func (c *restoreCommand) runOnPart(a *app, dir string) error {
	part, err := backup.ParsePart(c.Only)
	if err != nil {
		return err
	}
	file, err := os.Open(c.File)
	if err != nil {
		return err
	}
	defer file.Close()
	if c.List {
		items, err := part.List(a.ctx, file)
		if err != nil {
			return fmt.Errorf("%s: %w", c.File, err)
		}
		return listing(a, c.jsonFlag, "", row{"PATH", "BYTES", "MODIFIED"}, func(i backup.Item) row {
			return row{i.Path, cmp.Or(when(i.Kind != "file", i.Kind).(string), fmt.Sprint(i.Size)), localTime(i.Modified)}
		})(items)
	}
	return a.administer(func(target admin.Target) error {
		folder, err := admin.ScratchFolder(dir)
		if err != nil {
			return err
		}
		defer os.RemoveAll(folder) // what stays goes at the server's next start
		manifest, err := part.Extract(a.ctx, file, folder)
		if err != nil {
			return fmt.Errorf("nothing was restored: %s: %w", c.File, err)
		}
		files, err := admin.BringBack.Call(target, admin.Bringing{Folder: folder, Volume: part.Volume, StoreID: manifest.StoreID, Replace: c.Replace})
		if err != nil || c.Quiet {
			return err
		}
		return a.say("Restored %s as of %s. Files: %d.", c.Only, localTime(manifest.Made), files)
	})
}

func (c *restoreCommand) Run(a *app) error {
	dir, err := a.dataDir()
	switch {
	case err != nil:
		return err
	case c.List || c.Only != "":
		return c.runOnPart(a, dir)
	case c.Replace:
		return errors.New("--replace is for --only: a whole server is restored to an empty folder")
	}
	progress := a.newProgress("Restoring", c.Quiet)
	plan := backup.Plan{Dir: dir, Places: c.Volume, OriginalPaths: c.OriginalPaths, Keep: c.KeepVolume, Owner: otherOwner(dir), Progress: progress.show}
	manifest, placements, err := plan.Restore(a.ctx, c.File)
	if progress.end(err); err != nil {
		return err
	}
	if !manifest.WithVolumes {
		a.warn("the backup has no volumes: put their files back before you start the server, with SYS in %s", filepath.Join(dir, datadir.SYS))
	}
	for _, v := range placements {
		if other := volume.OtherServer(v.Path, filepath.Join(dir, datadir.Store)); other != "" {
			a.warn("volume %s belongs to the server in %s, so it is read-only in this copy: to take it over, stop that server and run `ncpd volume adopt %[1]s` here", v.Name, other)
		}
	}
	if c.Quiet {
		return nil
	}
	for _, v := range placements {
		err = cmp.Or(err, a.say("Volume %s is at %s%s%s.", v.Name, v.Path, when(v.Empty, ", which is new and empty"), when(!v.Restored && !v.Empty, ", where nothing was changed")))
	}
	return cmp.Or(err, a.say("Restored the backup of %s to %s. Jobs that were waiting then are on hold, since they may have been printed: see `ncpd job list` and `ncpd job release`.", localTime(manifest.Made), dir))
}
