package backup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"syscall"
)

// A job's file is left to the snapshot, which has those of the archived store.
var jobFile = regexp.MustCompile(`(^|/)[0-9A-F]{8}\.QDR/\.?[0-9A-F]{8,16}\.Q(\.part)?$`)

// A walk adds one volume, which stations may be changing.
type walk struct {
	*writer
	volume, top string
	root        *os.Root
}

func (w *writer) addVolume(v Volume) error {
	root, err := os.OpenRoot(v.Path)
	if err != nil {
		return fmt.Errorf("%w: mount its disk, or use --no-volumes", err)
	}
	defer root.Close()
	top := volumesTop + v.Name
	if v.Name == "SYS" {
		top = dataTop + "/" + SYSDir
	}
	err = walk{w, v.Name, top, root}.add(".")
	if errors.Is(err, fs.ErrPermission) {
		err = fmt.Errorf("%w: make it readable, or run the backup as root", err)
	}
	return err
}

func (w walk) doubt(name, what string) {
	if len(w.report.Doubts) == maxDoubts {
		w.report.FurtherDoubts++
		return
	}
	w.report.Doubts = append(w.report.Doubts, fmt.Sprintf("%s:%s %s", w.volume, name, what))
}

func (w walk) add(name string) error {
	if err := w.ctx.Err(); err != nil || jobFile.MatchString(name) {
		return err
	}
	stat, err := w.root.Lstat(name)
	switch {
	case err != nil:
	case stat.Mode()&fs.ModeSymlink != 0:
		var link string
		if link, err = w.root.Readlink(name); err == nil {
			err = w.addHeader(path.Join(w.top, name), stat, link)
		}
	case stat.IsDir() || stat.Mode().IsRegular():
		err = w.addOpened(name)
	default:
		w.doubt(name, "is a device, FIFO or socket, and is left out")
	}
	switch {
	case name == ".":
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		if !strings.HasSuffix(name, ".QDR") {
			w.doubt(name, "was renamed or removed meanwhile, and is left out")
		}
		return nil
	case errors.Is(err, fs.ErrPermission) && name == lostAndFound:
		return nil
	}
	return err
}

func (w walk) addOpened(name string) error {
	file, err := w.root.OpenFile(name, os.O_RDONLY|neverBlock, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	stat, err := file.Stat()
	if err != nil {
		return err
	}
	if !stat.IsDir() {
		changed, err := w.addContent(path.Join(w.top, name), file, stat)
		if changed {
			w.doubt(name, "changed while it was copied")
		}
		return err
	}
	children, err := file.Readdirnames(0)
	if err == nil {
		err = w.addHeader(path.Join(w.top, name), stat, "")
	}
	slices.Sort(children)
	for i := 0; i < len(children) && err == nil; i++ {
		err = w.add(path.Join(name, children[i]))
	}
	return err
}
