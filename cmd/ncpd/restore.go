package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"ncpd/internal/files/volume"
	"ncpd/internal/host/datadir"
	"ncpd/internal/operate/admin"
	"ncpd/internal/operate/backup"
)

type restoreCommand struct {
	File          string   `arg:"" type:"path" help:"An archive that ncpd backup wrote."`
	Volume        []string `placeholder:"NAME=FOLDER" sep:"none" help:"Put a further volume in this folder, which must be empty or missing."`
	OriginalPaths bool     `help:"Put further volumes where they were. Those folders must be empty or missing."`
	KeepVolume    []string `placeholder:"NAME" help:"Do not restore this volume's files, but use those that are there."`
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

func (c *restoreCommand) places() (map[string]string, error) {
	places := map[string]string{}
	for _, typed := range c.Volume {
		name, folder, _ := strings.Cut(typed, "=")
		name = volumeName(name)
		if _, twice := places[name]; twice {
			return nil, fmt.Errorf("--volume names %s twice: give it one folder", name)
		}
		places[name] = folder
	}
	return places, nil
}

func (c *restoreCommand) Run(a *app) error {
	dir, err := a.dataDir()
	switch isPart := c.List || c.Only != ""; {
	case err != nil:
		return err
	case c.JSON && !c.List:
		return errors.New("--json is for --list: add that, or leave --json out")
	case isPart && (c.Volume != nil || c.OriginalPaths || c.KeepVolume != nil):
		return errors.New("--volume, --original-paths and --keep-volume are for a whole server: leave them out with --list, and with --only, which puts files back in their own place")
	case isPart:
		return c.runOnPart(a, dir)
	case c.Replace:
		return errors.New("--replace is for --only: a whole server is restored to an empty folder")
	}
	places, err := c.places()
	if err != nil {
		return err
	}
	progress := a.newProgress("Restoring", c.Quiet)
	plan := backup.Plan{Dir: dir, Places: places, OriginalPaths: c.OriginalPaths, Keep: c.KeepVolume, Owner: otherOwner(dir), Progress: progress.show}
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
