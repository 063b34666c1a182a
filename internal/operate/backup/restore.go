package backup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ncpd/internal/config"
	"ncpd/internal/files/volume"
	"ncpd/internal/host/datadir"
	"ncpd/internal/host/hostpath"
	"ncpd/internal/host/staging"
	"ncpd/internal/store"
	"ncpd/internal/store/migrations"
	"ncpd/qms"
)

// A Plan says where an archive goes.
type Plan struct {
	Dir string // the data folder

	// Every further volume outside the data folder needs one of these, even if its files are not in the archive.
	Places        map[string]string // by name
	OriginalPaths bool              // for those without a place
	Keep          []string          // these are used as they are on the host

	Owner    *Owner // of all that is made; nil for the caller
	Progress Progress
}

// An Owner is an account of the host.
type Owner struct{ UID, GID int }

// A Placement is what became of a further volume.
type Placement struct {
	Volume
	Restored bool
	Empty    bool   // the archive has no files for it, and its new place was missing
	inside   string // its path in the data folder, if it goes there
	kept     bool   // it is to be the very volume that was backed up
}

// Restore unpacks an archive into folders that are empty or missing. If it
// cannot, it leaves them as they were.
func (p Plan) Restore(ctx context.Context, path string) (Manifest, []Placement, error) {
	file, err := os.Open(path)
	if err != nil {
		return Manifest{}, nil, err
	}
	defer file.Close()
	stat, err := file.Stat()
	if err != nil {
		return Manifest{}, nil, err
	}
	archive, err := openArchive(meteredReader{&meter{ctx: ctx, progress: p.Progress, total: stat.Size()}, file})
	if err != nil {
		return Manifest{}, nil, fmt.Errorf("%s: %w", path, err)
	}
	m := archive.Manifest
	placements, err := p.place(m)
	if err != nil {
		return m, nil, err
	}
	u := &unpacker{owner: p.Owner, targets: map[string]*staging.Target{}, inside: map[string]string{}}
	err = u.prepare(p.Dir, placements)
	if err == nil {
		err = u.unpack(archive)
	}
	if err == nil {
		err = u.finishData(m, placements)
	}
	if err == nil {
		err = u.commit()
	}
	if err != nil {
		return m, nil, errors.Join(fmt.Errorf("nothing was restored: %w", err), u.finish((*staging.Target).Abandon))
	}
	return m, placements, u.finish((*staging.Target).Tidy)
}

// place decides where each further volume is to be. An archive alone never chooses a host path to write.
func (p Plan) place(m Manifest) (placements []Placement, err error) {
	places, keep := map[string]string{}, map[string]bool{}
	spell := func(name string) string { return strings.TrimSuffix(strings.ToUpper(name), ":") }
	for name, path := range p.Places {
		if path == "" || path == "~" || strings.HasPrefix(path, "~/") {
			return nil, fmt.Errorf("%q is no place for volume %s: give a folder's path, with $HOME for ~", path, name)
		}
		if places[spell(name)], err = filepath.Abs(path); err != nil {
			return nil, err
		}
	}
	for _, name := range p.Keep {
		keep[spell(name)] = true
	}
	var names []string
	for _, v := range m.Volumes {
		names = append(names, v.Name)
		restored, empty := m.WithVolumes && !keep[v.Name], false
		if isName := new(config.VolumeName).UnmarshalText([]byte(v.Name)) == nil; v.Inside && isName && !keep[v.Name] && places[v.Name] == "" {
			inside := filepath.Join(datadir.Volumes, v.Name)
			v.Path = filepath.Join(p.Dir, inside)
			placements = append(placements, Placement{Volume: v, Restored: restored, Empty: !restored, inside: inside})
			continue
		}
		if place, ok := places[v.Name]; ok {
			_, statErr := os.Lstat(place)
			v.Path, empty = place, !m.WithVolumes && !keep[v.Name] && errors.Is(statErr, fs.ErrNotExist)
		} else if !keep[v.Name] && (!p.OriginalPaths || !filepath.IsAbs(v.Path)) {
			err = errors.Join(err, undecided(v, m.WithVolumes))
		}
		placements = append(placements, Placement{v, restored, empty, "", keep[v.Name] || !restored && places[v.Name] == ""})
	}
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(places)), slices.Sorted(maps.Keys(keep))) {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("the backup has no further volume %s: it has %v, and SYS goes with the data folder", name, names)
		}
	}
	return placements, err
}

func undecided(v Volume, inArchive bool) error {
	if inArchive {
		return fmt.Errorf("volume %s was at %s: restore it there with --original-paths or elsewhere with --volume %[1]s=FOLDER, or use its present files with --keep-volume %[1]s", v.Name, v.Path)
	}
	return fmt.Errorf("volume %s was at %s, and its files are not in the backup: for a trial, name a new folder with --volume %[1]s=FOLDER; to replace the server, use its present files with --keep-volume %[1]s", v.Name, v.Path)
}

func (u *unpacker) addTarget(top, path string) error {
	t, earlier := &staging.Target{Path: path}, u.order
	u.targets[top], u.order = t, append(u.order, t)
	if err := t.Make(); err != nil {
		return err
	}
	for _, other := range earlier {
		if hostpath.Overlap(path, other.Path) {
			return fmt.Errorf("%s overlaps %s: give each a folder of its own", path, other.Path)
		}
	}
	if err := t.Begin(); err != nil || !t.IsNew() {
		return err
	}
	return u.give(t.Root, ".")
}

// addInside makes the folder of a volume that goes with the data folder.
func (u *unpacker) addInside(v Placement) error {
	data, folder := u.targets[dataTop], filepath.Join(datadir.Staging, v.inside)
	u.targets[volumesTop+v.Name], u.inside[volumesTop+v.Name] = data, folder
	return errors.Join(data.Root.MkdirAll(folder, 0o755), u.give(data.Root, folder), u.give(data.Root, filepath.Dir(folder)))
}

func (u *unpacker) prepare(dir string, placements []Placement) error {
	if err := u.addTarget(dataTop, dir); err != nil {
		return err
	}
	for _, v := range placements {
		if _, twice := u.targets[volumesTop+v.Name]; twice {
			return damaged(fmt.Errorf("it lists volume %s twice", v.Name))
		}
		var err error
		if v.inside != "" {
			err = u.addInside(v)
		} else if v.Restored || v.Empty {
			err = u.addTarget(volumesTop+v.Name, v.Path)
		}
		if err != nil {
			return fmt.Errorf("volume %s: %w", v.Name, err)
		}
		if !v.Restored {
			u.targets[volumesTop+v.Name] = nil
		}
	}
	return nil
}

// finishData checks that this release can use the store and the settings, and adjusts both.
func (u *unpacker) finishData(m Manifest, placements []Placement) error {
	data := u.targets[dataTop]
	path := filepath.Join(data.Staged(), datadir.Store)
	if stat, err := os.Stat(path); err != nil || stat.Size() == 0 {
		return damaged(errors.New("it has no store"))
	}
	s, err := store.Open(path, 0, slog.New(slog.DiscardHandler), migrations.All...)
	if err != nil {
		return fmt.Errorf("the store in the backup: %w", err)
	}
	sys := Placement{Volume: Volume{Name: "SYS"}, Restored: m.WithVolumes}
	if err := errors.Join(qms.HoldRestored(s), expectNewFolders(s, append([]Placement{sys}, placements...)), s.Close()); err != nil {
		return err
	}
	return repointVolumes(data, placements)
}

// expectNewFolders lets the first start adopt the folders that come without their volumes' marks.
func expectNewFolders(s *store.Store, placements []Placement) error {
	for _, v := range placements {
		identity, _, err := volume.LoadIdentity(s, v.Name)
		if err != nil {
			return err
		}
		if v.kept || v.Restored && identity.FitsCopies() {
			continue
		}
		if err := (volume.Identity{}).Save(s, v.Name); err != nil {
			return err
		}
	}
	return nil
}

// commit ends with the data folder, which no server opens until its staging folder is gone.
func (u *unpacker) commit() error {
	for _, t := range slices.Backward(u.order) {
		if err := t.Commit(); err != nil {
			return err
		}
	}
	return nil
}

// finish ends every target, the data folder last, and goes on past a failure.
func (u *unpacker) finish(end func(*staging.Target) error) (err error) {
	for _, t := range slices.Backward(u.order) {
		err = errors.Join(err, end(t))
	}
	return err
}
