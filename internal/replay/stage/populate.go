package stage

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"ncpd/internal/host/sparse"
	"ncpd/internal/operate/admin"
	"ncpd/ncp"
)

// populate makes what the setup lists.
func (s *Stage) populate(setup *Setup) error {
	objects := slices.Concat(
		steps("group", setup.Groups, s.addGroup),
		steps("user", setup.Users, s.addUser),
		steps("queue", setup.Queues, s.addQueue),
		steps("print_server", setup.PrintServers, s.addPrintServer),
	)
	slices.SortStableFunc(objects, func(a, b step) int { return setup.places[a.table] - setup.places[b.table] })
	files := steps("file", setup.Files, func(f file) error { return s.addFile(f, filepath.Dir(setup.path)) })
	directories := steps("directory", setup.Directories, s.addDirectory)
	trustees := steps("trustee", setup.Trustees, s.addTrustee)

	// A directory is dated after its files are in it, and again after its subdirectories.
	for _, step := range slices.Concat(objects, files, directories, directories, trustees) {
		if err := step.run(); err != nil {
			return fmt.Errorf("[[%s]] table %d: %w", step.name, step.number, err)
		}
	}
	return nil
}

// A step makes what one table describes.
type step struct {
	table
	run func() error
}

func steps[T any](name string, entries []T, add func(T) error) (all []step) {
	for i, entry := range entries {
		all = append(all, step{table{name, i + 1}, func() error { return add(entry) }})
	}
	return all
}

// once refuses a second table for one thing, since only one of them could count.
func (s *Stage) once(kind, name string) error {
	key := kind + " " + s.Admin.CodePage.Upper(name)
	if s.listed[key] {
		return fmt.Errorf("%s is listed twice: keep one table", key)
	}
	s.listed[key] = true
	return nil
}

func (s *Stage) addGroup(g group) error {
	if _, err := admin.ShowGroup.Call(s.Admin, g.Name); err == nil {
		return nil
	}
	_, err := admin.AddGroup.Call(s.Admin, admin.GroupChange{Name: g.Name})
	return err
}

// addUser sets the password of one that exists, as SUPERVISOR always does.
func (s *Stage) addUser(u user) error {
	err := s.once("user", u.Name)
	if err != nil {
		return err
	}
	if _, missing := admin.ShowUser.Call(s.Admin, u.Name); missing != nil {
		_, err = admin.AddUser.Call(s.Admin, admin.NewUser{UserChange: admin.UserChange{Name: u.Name}, Password: u.Password})
	} else {
		_, err = admin.SetUserPassword.Call(s.Admin, admin.Account{Name: u.Name, Password: u.Password})
	}
	for _, name := range u.Groups {
		if err == nil {
			_, err = admin.SetGroup.Call(s.Admin, admin.GroupChange{Name: name, Join: []string{u.Name}})
		}
	}
	return err
}

func (s *Stage) addQueue(q queue) error {
	err := s.once("queue", q.Name)
	if err != nil {
		return err
	}
	change := admin.QueueChange{Queue: q.Name}
	if q.Printers != nil {
		change.Printers = &q.Printers
	}
	if q.Prints != nil {
		if change.Output = new(""); *q.Prints {
			change.Output = new("device:" + filepath.Join(s.dir, "printed")) // which is never opened
		}
	}
	if _, missing := admin.ShowQueue.Call(s.Admin, q.Name); missing != nil {
		_, err = admin.AddQueue.Call(s.Admin, admin.NewQueue{QueueChange: change})
	} else {
		_, err = admin.SetQueue.Call(s.Admin, change)
	}
	if err == nil && q.Form != nil {
		_, err = admin.MountForm.Call(s.Admin, admin.PrinterOrder{Printer: q.Name, Form: *q.Form})
	}
	return err
}

func (s *Stage) addPrintServer(p printServer) error {
	err := s.once("print server", p.Name)
	if err != nil {
		return err
	}
	account := admin.Account{Name: p.Name, Password: p.Password}
	if _, missing := admin.SetPrintServerPassword.Call(s.Admin, account); missing != nil {
		_, err = admin.AddPrintServer.Call(s.Admin, account)
	}
	for _, name := range p.Queues {
		if err == nil {
			_, err = admin.SetMember.Call(s.Admin, admin.Membership{Queue: name, Role: "server", Name: p.Name, Type: ncp.TypePrintServer})
		}
	}
	return err
}

func (s *Stage) addTrustee(t trustee) error {
	_, err := admin.GrantRights.Call(s.Admin, admin.RightsRequest{Path: t.Path, Name: t.Name, Rights: t.Rights})
	return err
}

// inVolume runs f on a DOS path's volume, out of which no link can lead, and then dates the path.
func (s *Stage) inVolume(dosPath string, modified *toml.LocalDateTime, f func(volume *os.Root, name string) error) error {
	volumeName, name, _ := strings.Cut(s.Admin.CodePage.Upper(dosPath), ":")
	name = path.Clean(cmp.Or(strings.Trim(strings.ReplaceAll(name, `\`, "/"), "/"), "."))
	folder, known := s.volumes[volumeName]
	if !known || !filepath.IsLocal(name) {
		return fmt.Errorf(`%q is not in a volume: give a path such as 'SYS:PUBLIC\A.TXT', and list other volumes as [[settings.volume]]`, dosPath)
	}
	volume, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer volume.Close()
	if err := f(volume, name); err != nil || modified == nil {
		return err
	}
	at := modified.AsTime(s.Admin.Location)
	return volume.Chtimes(name, at, at)
}

func (s *Stage) addDirectory(d directory) error {
	return s.inVolume(d.Path, d.Modified, func(volume *os.Root, name string) error { return volume.MkdirAll(name, 0o700) })
}

func (s *Stage) addFile(f file, beside string) error {
	content, err := s.contentOf(f, beside)
	if err != nil {
		return err
	}
	defer content.Close()
	return s.inVolume(f.Path, f.Modified, func(volume *os.Root, name string) error {
		if err := errors.Join(s.once("file", filepath.Base(volume.Name())+":"+name), volume.MkdirAll(path.Dir(name), 0o700)); err != nil {
			return err
		}
		return writeFile(volume, name, 0o600, content)
	})
}

func (s *Stage) contentOf(f file, beside string) (io.ReadCloser, error) {
	if len(slices.DeleteFunc([]string{f.Text, f.Hex, f.From}, func(s string) bool { return s == "" })) > 1 {
		return nil, errors.New("it has more than one content: give only one of text, hex and from")
	}
	if f.From != "" {
		// A setup that came with a stranger's report must not read the host's files.
		content, err := os.OpenInRoot(beside, strings.ReplaceAll(f.From, `\`, "/"))
		if err != nil {
			return nil, fmt.Errorf("%w: name a file in the setup file's folder, or below it", err)
		}
		return content, nil
	}
	binary, err := hex.DecodeString(strings.Join(strings.Fields(f.Hex), ""))
	if err != nil {
		return nil, errors.New("its hex cannot be read: give pairs of hexadecimal digits")
	}
	text, err := s.Admin.CodePage.Encode(f.Text)
	return io.NopCloser(strings.NewReader(text + string(binary))), err
}

func writeFile(root *os.Root, name string, mode os.FileMode, content io.Reader) error {
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	return errors.Join(sparse.Copy(file, content), file.Close())
}
