package printing

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"ncpd/internal/host/durable"
)

// A folder keeps each document as a file.
type folder string

func (f folder) send(ctx context.Context, j *job, d document) error {
	_, err := f.keep(ctx, j, d)
	return err
}

// keep and write return the name of the file that they make.
func (f folder) keep(ctx context.Context, j *job, d document) (string, error) {
	return f.write(ctx, j, d.Extension, func(w io.Writer) error {
		_, err := io.Copy(w, j.read(ctx, d))
		return err
	})
}

func (f folder) write(ctx context.Context, j *job, extension string, fill func(io.Writer) error) (string, error) {
	if err := CheckFolder(string(f), j.settings.MountPoint); err != nil {
		return "", err
	}
	path, err := FreePath(filepath.Join(string(f), j.fileStem()), extension)
	if err != nil {
		return "", err
	}
	err = durable.WriteFile(path, 0o666, func(w io.Writer) error {
		if err := fill(&outputFile{Writer: w}); err != nil {
			return err
		}
		return ctx.Err()
	})
	if errors.Is(err, durable.ErrFolderNotSynced) {
		err = breakOff{err}
	}
	return filepath.Base(path), err
}

// CheckFolder fails if an output's folder is missing, or has lost the disk that was mounted
// on it. Printing never makes a folder, since the next mount could hide the files.
func CheckFolder(path string, mountPoint bool) error {
	_, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the folder %s is missing: mount its disk, or set the output again to make it", path)
	}
	if err == nil && mountPoint && !IsMountPoint(path) {
		return fmt.Errorf("nothing is mounted on %s: mount its disk, or set the output again to do without one", path)
	}
	return err
}

// MakeFolder is os.MkdirAll for an output's folder, which must outlast a power cut.
func MakeFolder(path string) error {
	parent := filepath.Dir(filepath.Clean(path))
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || parent == path {
		return err
	}
	if err := MakeFolder(parent); err != nil {
		return err
	}
	if err := os.MkdirAll(path, 0o777); err != nil {
		return err
	}
	return durable.SyncDir(parent)
}

var notInFileName = regexp.MustCompile(`[^\pL\pN]+`)

// fileStem starts with the tracking ID, so no two jobs in service share one.
func (j *job) fileStem() string {
	words := notInFileName.ReplaceAllString(j.show(j.Owner+" "+j.name()), "-")
	return strings.TrimRight(fmt.Sprintf("%08d-%.60s", j.ID, words), "-")
}

// FreePath numbers a name that is taken, as after a crash or a restore.
func FreePath(stem, extension string) (string, error) {
	path := stem + extension
	for n := 2; ; n++ {
		if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
			return path, nil
		} else if err != nil {
			return "", err
		}
		path = fmt.Sprintf("%s.%d%s", stem, n, extension)
	}
}
