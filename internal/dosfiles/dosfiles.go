// Package dosfiles holds the workstation programs that are built from dos/, and
// puts them where stations find them. It never overwrites or shadows a program
// of the user's.
package dosfiles

import (
	"bytes"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ncpd/internal/host/durable"
)

//go:embed programs/*.COM
var embedded embed.FS

// A program is one of ours.
type program struct {
	name string // LOGIN.COM
	code []byte
}

func programs() (all []program) {
	files, _ := fs.Glob(embedded, "programs/*") // what is embedded can be read
	for _, file := range files {
		code, _ := embedded.ReadFile(file)
		all = append(all, program{path.Base(file), code})
	}
	return all
}

// A folder is a host folder as it was when opened.
type folder struct {
	*os.Root
	names []string
}

func listFolder(root *os.Root, err error) (folder, error) {
	if err != nil {
		return folder{}, err
	}
	entries, err := fs.ReadDir(root.FS(), ".")
	if err != nil {
		return folder{}, errors.Join(err, root.Close())
	}
	f := folder{Root: root}
	for _, entry := range entries {
		f.names = append(f.names, entry.Name())
	}
	return f, nil
}

// rival returns a file, other than the one named exactly as p is, that DOS
// would run for the same command.
func (f folder) rival(p program) string {
	command := strings.TrimSuffix(p.name, ".COM")
	for _, name := range f.names {
		base, extension, _ := strings.Cut(strings.ToUpper(name), ".")
		if name != p.name && base == command && slices.Contains([]string{"COM", "EXE", "BAT"}, extension) {
			return name
		}
	}
	return ""
}

// What has a program's exact name in a folder.
type state int

const (
	absent state = iota
	current
	outdated
	cutShort // by a power cut under the first release, which did not sync the programs
	theirs   // also a link, a folder, a large file or one that cannot be read
)

// state tells our older versions by their fingerprints, which are in known.
func (f folder) state(p program, known []string) state {
	const largestCOM = 1 << 16
	if !slices.Contains(f.names, p.name) {
		return absent
	}
	if info, err := f.Lstat(p.name); err != nil || !info.Mode().IsRegular() || info.Size() > largestCOM {
		return theirs
	}
	content, err := f.ReadFile(p.name)
	switch {
	case err != nil:
		return theirs
	case bytes.Equal(content, p.code):
		return current
	case slices.Contains(known, fingerprint(p.name, content)):
		return outdated
	case bytes.HasPrefix(p.code, content):
		return cutShort
	}
	return theirs
}

// write makes the program appear whole, so that no station runs half of one.
func (f folder) write(p program) error {
	return durable.Copy(filepath.Join(f.Name(), p.name), 0o644, bytes.NewReader(p.code))
}

// Copy puts the programs in a host folder, which it makes if need be. It returns
// their names, and those of the files that kept one out. With replace, a .COM
// file of the very same name does not.
func Copy(dir string, replace bool) (copied, inTheWay []string, err error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, nil, err
	}
	f, err := listFolder(os.OpenRoot(dir))
	if err != nil {
		return nil, nil, err
	}
	defer f.Close()
	for _, p := range programs() {
		s := f.state(p, nil)
		switch rival := f.rival(p); {
		case rival != "":
			inTheWay = append(inTheWay, rival)
		case !replace && s != absent && s != current:
			inTheWay = append(inTheWay, p.name)
		default:
			if err := f.write(p); err != nil {
				return copied, inTheWay, err
			}
			copied = append(copied, p.name)
		}
	}
	return copied, inTheWay, nil
}
