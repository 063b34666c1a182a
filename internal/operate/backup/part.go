package backup

import (
	"archive/tar"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"ncpd/internal/files/volume"
	"ncpd/internal/host/datadir"
	"ncpd/internal/host/sparse"
)

// PartFiles is the folder in which Extract puts a volume's files, beside the store.
const PartFiles = "files"

// A Part is a file or folder of a volume, with all that it holds. The zero Part is every volume.
type Part struct {
	Volume string
	names  []string
}

// ParsePart reads a path such as SYS:DATA\Quarterly report.text, in any letter case.
// A blank at its end is part of the name.
func ParsePart(typed string) (Part, error) {
	name, rest, hasVolume := strings.Cut(strings.TrimLeft(typed, " \t"), ":")
	if (!hasVolume || name == "") && typed != "" {
		return Part{}, fmt.Errorf("%s is no full path: start with the volume, as in SYS:PUBLIC/DOS", typed)
	}
	return Part{strings.ToUpper(name), strings.FieldsFunc(rest, func(r rune) bool { return r == '/' || r == '\\' })}, nil
}

// relate says whether an entry of a volume lies in the part, or on the way to it.
func (p Part) relate(volumeName string, names []string) (inside, above bool) {
	shared := min(len(names), len(p.names))
	fits := (p.Volume == "" || p.Volume == volumeName) && slices.EqualFunc(names[:shared], p.names[:shared], strings.EqualFold)
	return fits && len(names) >= len(p.names), fits && len(names) < len(p.names)
}

// An Item is a file, folder or link in an archive. Its JSON is the command line's.
type Item struct {
	Path     string    `json:"path"`
	Kind     string    `json:"kind"`
	Size     int64     `json:"size"`
	Modified time.Time `json:"modified"`
}

var kinds = map[byte]string{tar.TypeReg: "file", tar.TypeDir: "directory", tar.TypeSymlink: "link"}

// inVolume splits an entry's name. The volume is "" for what is in none, and for a volume's mark.
func inVolume(entry string) (volumeName string, names []string) {
	all := strings.Split(strings.TrimSuffix(entry, "/"), "/")
	if len(all) < 2 || topName(all[1]) != path.Join(all[:2]...) || len(all) == 3 && all[2] == volume.MarkFile {
		return "", nil
	}
	return all[1], all[2:]
}

// scan visits every entry of an archive that has the volumes.
func scan(ctx context.Context, file io.Reader, visit func(h *tar.Header, content io.Reader) error) (Manifest, error) {
	archive, err := openArchive(meteredReader{&meter{ctx: ctx}, file})
	if err != nil {
		return Manifest{}, err
	}
	if !archive.WithVolumes {
		return Manifest{}, errors.New("it was made with --no-volumes, so it has no files")
	}
	return archive.Manifest, archive.each(visit)
}

func (p Part) missing() error {
	return fmt.Errorf("the backup has no %s:%s: --list shows what it has, under the host's names", p.Volume, strings.Join(p.names, `\`))
}

// List returns what an archive has of the part.
func (p Part) List(ctx context.Context, file io.Reader) (items []Item, err error) {
	_, err = scan(ctx, file, func(h *tar.Header, _ io.Reader) error {
		name, names := inVolume(h.Name)
		if inside, _ := p.relate(name, names); inside && name != "" {
			items = append(items, Item{name + ":" + strings.Join(names, `\`), kinds[h.Typeflag], h.Size, h.ModTime})
		}
		return nil
	})
	if err == nil && items == nil {
		err = p.missing()
	}
	return items, err
}

// Extract puts the archive's store and, under PartFiles, the part and the folders above it in an empty folder.
func (p Part) Extract(ctx context.Context, file io.Reader, folder string) (Manifest, error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return Manifest{}, err
	}
	defer root.Close()
	found := false
	m, err := scan(ctx, file, func(h *tar.Header, content io.Reader) error {
		name, names := inVolume(h.Name)
		inside, above := p.relate(name, names)
		switch found = found || inside; {
		case h.Name == dataTop+"/"+datadir.Store:
			return extract(root, datadir.Store, h, content)
		case slices.Contains(names, ".."):
			return damaged(fmt.Errorf("%q leads outside its folder", h.Name))
		case inside || above && h.Typeflag == tar.TypeDir:
			return extract(root, path.Join(PartFiles, path.Join(names...)), h, content)
		}
		return nil
	})
	if err == nil && !found {
		err = p.missing()
	}
	if err == nil {
		err = p.dropTwins(root)
	}
	return m, err
}

// dropTwins leaves only the typed spelling of names that differ in letter case alone.
func (p Part) dropTwins(root *os.Root) error {
	folder := PartFiles
	for _, typed := range p.names {
		entries, err := fs.ReadDir(root.FS(), folder)
		if err != nil || len(entries) == 0 {
			return cmp.Or(err, p.missing())
		}
		var twins []string
		for _, e := range entries {
			twins = append(twins, e.Name())
		}
		meant := slices.Index(twins, typed)
		if meant < 0 && len(twins) > 1 {
			return fmt.Errorf("%s can mean any of %q: type it exactly as one of those", typed, twins)
		}
		meant = max(meant, 0)
		for i, name := range twins {
			if i == meant {
				continue
			}
			if err := root.RemoveAll(path.Join(folder, name)); err != nil {
				return err
			}
		}
		folder = path.Join(folder, twins[meant])
	}
	return nil
}

func extract(root *os.Root, name string, h *tar.Header, content io.Reader) error {
	switch h.Typeflag {
	case tar.TypeDir:
		return cmp.Or(root.Mkdir(name, 0o700), root.Chmod(name, fs.FileMode(h.Mode).Perm()|0o700))
	case tar.TypeSymlink:
		return root.Symlink(h.Linkname, name)
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fs.FileMode(h.Mode).Perm())
	if err != nil {
		return err
	}
	return errors.Join(sparse.Copy(file, content), file.Chmod(fs.FileMode(h.Mode).Perm()), file.Close(), root.Chtimes(name, time.Time{}, h.ModTime))
}
