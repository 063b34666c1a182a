package backup

import (
	"archive/tar"
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"ncpd/internal/files/hostfs"
	"ncpd/internal/files/volume"
	"ncpd/internal/host/datadir"
	"ncpd/internal/host/durable"
	"ncpd/internal/host/hostpath"
)

// An Origin is the server that a backup is of.
type Origin struct {
	Dir     string   // the data folder
	Volumes []Volume // besides SYS
	StoreID string
}

// A Source is what a backup is made of.
type Source struct {
	Origin
	Program string

	// Snapshot is a folder with the store, and in its history folder the Jobs.
	Snapshot string
	Jobs     []string
	// Files has the volumes whose top directories are Tops. It is nil for a backup without them.
	Files *volume.Snapshot
	Tops  []volume.Path

	Progress Progress
}

// A Report says what a backup holds.
type Report struct {
	Files, Bytes int64
	// Doubts has a line for each of the first files that were left out.
	Doubts        []string
	FurtherDoubts int
}

const maxDoubts = 1000

// abandonedAfter is how long a partial archive must be unchanged to be taken for that of a killed backup.
const abandonedAfter = 24 * time.Hour

// checkTarget refuses a place where a backup must not be written.
func (s Origin) checkTarget(path string) error {
	sys := Volume{Name: "SYS", Path: filepath.Join(s.Dir, datadir.SYS)}
	for _, v := range append([]Volume{sys}, s.Volumes...) {
		if hostpath.Encloses(v.Path, filepath.Dir(path)) {
			return fmt.Errorf("%s is in volume %s, where stations could read the passwords in it: name a file outside every volume", path, v.Name)
		}
	}
	if hostpath.Encloses(s.Dir, filepath.Dir(path)) {
		return fmt.Errorf("%s is in the data folder, and would be lost with it: name a file elsewhere, best on another disk", path)
	}
	stat, err := os.Lstat(path)
	if err != nil {
		return nil // there is none, or writing it will say what is wrong
	}
	if !stat.Mode().IsRegular() {
		return fmt.Errorf("%s is not a plain file: give the name of one, such as ncpd.tar.gz", path)
	}
	old, err := os.Open(path)
	if err != nil {
		return err
	}
	defer old.Close()
	earlier, err := openArchive(old)
	if errors.Is(err, errNoBackup) && stat.Size() > 0 {
		return fmt.Errorf("%s exists and is not a backup of ncpd: remove it, or name another file", path)
	}
	// A server whose whole data folder is not mounted starts as a new, empty one.
	if earlier.StoreID != "" && s.StoreID != "" && earlier.StoreID != s.StoreID {
		return fmt.Errorf("%s is the backup of another server than the one in %s: "+
			"check that the data folder's disk is mounted; if it is, move that backup away or name another file", path, s.Dir)
	}
	return nil
}

// Write calls pack to fill a new archive. Only its owner can read it, and it appears whole or not at all.
func (s Origin) Write(path string, pack func(io.Writer) error) error {
	if err := s.checkTarget(path); err != nil {
		return err
	}
	removeAbandoned(filepath.Dir(path))
	// Two backups to one name must not share a partial file.
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*.part")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w: name a file in a folder that you can write", path, errors.Unwrap(err))
	}
	err = durable.Publish(file, path, func(file *os.File) error { return pack(file) })
	if err != nil && !errors.Is(err, durable.ErrFolderNotSynced) {
		return fmt.Errorf("no backup was made: %w", err)
	}
	return err
}

// removeAbandoned removes the partial archives that killed backups left in a folder.
// What it cannot remove does this backup no harm.
func removeAbandoned(dir string) {
	partials, _ := fs.Glob(os.DirFS(dir), ".*.*.part")
	for _, name := range partials {
		path := filepath.Join(dir, name)
		if stat, err := os.Lstat(path); err == nil && stat.Mode().IsRegular() && time.Since(stat.ModTime()) > abandonedAfter && isArchive(path) {
			_ = os.Remove(path)
		}
	}
}

func isArchive(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	_, err = openArchive(file)
	return err == nil
}

type writer struct {
	meter
	archive *tar.Writer
	buffer  []byte
	report  Report
}

// Pack writes an archive's bytes.
func (s Source) Pack(ctx context.Context, to io.Writer) (Report, error) {
	buffered := bufio.NewWriterSize(to, 256<<10)
	packed, _ := gzip.NewWriterLevel(buffered, gzip.BestSpeed) // fails only for a wrong level
	w := &writer{meter: meter{ctx: ctx, progress: s.Progress}, archive: tar.NewWriter(packed), buffer: make([]byte, 128<<10)}
	if err := w.addAll(s); err != nil {
		return Report{}, err
	}
	w.report.Bytes = w.done
	return w.report, cmp.Or(w.archive.Close(), packed.Close(), buffered.Flush())
}

func (w *writer) addAll(s Source) error {
	volumes, err := w.list(s)
	if err != nil {
		return err
	}
	// From the archive's names to the host's, in order.
	own := [][2]string{{datadir.Store, filepath.Join(s.Snapshot, datadir.Store)}}
	optional := []string{datadir.Settings}
	if s.Files != nil {
		optional = append(optional, datadir.DOSRecord)
	}
	for _, name := range optional {
		if _, err := os.Stat(filepath.Join(s.Dir, name)); !errors.Is(err, fs.ErrNotExist) {
			own = append(own, [2]string{name, filepath.Join(s.Dir, name)})
		}
	}
	own = append(own, [2]string{datadir.History, filepath.Join(s.Snapshot, datadir.History)})
	for _, job := range s.Jobs {
		own = append(own, [2]string{datadir.History + "/" + job, filepath.Join(s.Snapshot, datadir.History, job)})
	}
	for _, names := range own {
		if stat, err := os.Stat(names[1]); err == nil && stat.Mode().IsRegular() {
			w.total += stat.Size()
		}
	}

	made := time.Now()
	manifest, err := json.Marshal(Manifest{format, s.Program, made, s.Files != nil, s.Volumes, s.StoreID})
	if err == nil {
		err = errors.Join(w.addText(manifestName, manifest, made),
			w.archive.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: dataTop + "/", Mode: 0o700, ModTime: made}))
	}
	if err != nil {
		return err
	}
	for _, names := range own {
		if err := w.addOwn(dataTop+"/"+names[0], names[1]); err != nil {
			return err
		}
	}
	for _, v := range volumes {
		if err := w.addVolume(s.Files, v); err != nil {
			return err
		}
	}
	return w.addText(endName, nil, made)
}

func (w *writer) addText(name string, text []byte, made time.Time) error {
	err := w.archive.WriteHeader(&tar.Header{Name: name, Mode: 0o600, Size: int64(len(text)), ModTime: made})
	if err == nil {
		_, err = w.archive.Write(text)
	}
	return err
}

func (w *writer) addOwn(name, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	stat, err := hostfs.DescribeOpen(file)
	if err != nil {
		return err
	}
	return w.addEntry(name, volume.Entry{Stat: stat}, io.LimitReader(file, stat.Size))
}

// addEntry keeps nanoseconds, by which the server tells whether a file's archive bit is set.
func (w *writer) addEntry(name string, e volume.Entry, content io.Reader) error {
	h := &tar.Header{Name: name, Mode: int64(e.Mode.Perm()), ModTime: e.Modified, Linkname: e.Link, Format: tar.FormatPAX}
	switch {
	case e.IsDir():
		h.Typeflag, h.Name = tar.TypeDir, name+"/"
	case e.IsLink():
		h.Typeflag = tar.TypeSymlink
	default:
		h.Size = e.Size
	}
	if err := w.archive.WriteHeader(h); err != nil || !e.Mode.IsRegular() {
		return err
	}
	w.report.Files++
	_, err := io.CopyBuffer(w.archive, meteredReader{&w.meter, content}, w.buffer)
	return err
}
