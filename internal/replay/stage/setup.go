package stage

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"ncpd/internal/config"
	"ncpd/internal/host/hosttext"
	"ncpd/ipx"
)

const maxSetupSize = 1 << 20

// A Setup is the file beside a recording. docs/captures.md describes each key.
type Setup struct {
	SameNumbers bool          `toml:"same_numbers"`
	DOSPrograms bool          `toml:"dos_programs"`
	MaxPacket   int           `toml:"max_packet"`
	Settings    config.Config `toml:"settings"`

	Users        []user        `toml:"user"`
	Groups       []group       `toml:"group"`
	Queues       []queue       `toml:"queue"`
	PrintServers []printServer `toml:"print_server"`
	Files        []file        `toml:"file"`
	Directories  []directory   `toml:"directory"`
	Trustees     []trustee     `toml:"trustee"`

	path string // empty if there is no file
	// places has the tables' order, which decides the objects' IDs. Inline ones have place 0, as they stand before any header.
	places map[table]int
}

// A table is known by its name, and its number among those of that name.
type table struct {
	name   string
	number int
}

type (
	user struct {
		Name     string   `toml:"name"`
		Password string   `toml:"password"`
		Groups   []string `toml:"groups"`
	}
	group struct {
		Name string `toml:"name"`
	}
	queue struct {
		Name     string  `toml:"name"`
		Printers []int   `toml:"printers"`
		Prints   *bool   `toml:"prints"`
		Form     *uint16 `toml:"form"`
	}
	printServer struct {
		Name     string   `toml:"name"`
		Password string   `toml:"password"`
		Queues   []string `toml:"queues"`
	}
	file struct {
		Path     string              `toml:"path"`
		Text     string              `toml:"text"`
		Hex      string              `toml:"hex"`
		From     string              `toml:"from"`
		Modified *toml.LocalDateTime `toml:"modified"`
	}
	directory struct {
		Path     string              `toml:"path"`
		Modified *toml.LocalDateTime `toml:"modified"`
	}
	trustee struct {
		Path   string `toml:"path"`
		Name   string `toml:"name"`
		Rights string `toml:"rights"`
	}
)

// Beside returns the name of a recording's setup file.
func Beside(recording string) string {
	if strings.EqualFold(filepath.Ext(recording), ".gz") {
		recording = recording[:len(recording)-len(".gz")]
	}
	return strings.TrimSuffix(recording, filepath.Ext(recording)) + ".toml"
}

// Load reads a setup file over the settings of a data folder. Either may be empty.
func Load(path, data string) (*Setup, error) {
	s := &Setup{DOSPrograms: data == "", Settings: config.Default(), path: path}
	if data != "" {
		var err error
		if s.Settings, err = config.Load(data); err != nil {
			return nil, err
		}
	}
	if path == "" {
		return s, nil
	}
	saved, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer saved.Close()
	if err := s.read(saved); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

func (s *Setup) read(saved io.Reader) error {
	text, err := io.ReadAll(io.LimitReader(saved, maxSetupSize+1))
	if err != nil {
		return err
	}
	if len(text) > maxSetupSize {
		return errors.New(`it is larger than 1 MiB: keep a large file apart, and name it with from = "NAME"`)
	}
	if text, err = hosttext.Decode(text); err != nil {
		return err
	}
	// A text of several lines must not depend on the editor.
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	s.places = tablePlaces(text)
	if err := setupFile.Decode(text, s); err != nil {
		return err
	}
	if s.MaxPacket != 0 && (s.MaxPacket < leastPacket || s.MaxPacket > mostPacket) {
		return fmt.Errorf("max_packet is %d: give from %d to %d, or leave it out", s.MaxPacket, leastPacket, mostPacket)
	}
	return nil
}

// tablePlaces returns each table's place, from 1.
func tablePlaces(text []byte) map[table]int {
	places, counts := map[table]int{}, map[string]int{}
	var parser unstable.Parser
	for parser.Reset(text); parser.NextExpression(); {
		node := parser.Expression()
		if node.Kind != unstable.ArrayTable && node.Kind != unstable.Table {
			continue
		}
		key := node.Key()
		key.Next()
		name := strings.ToLower(string(key.Node().Data))
		counts[name]++
		places[table{name, counts[name]}] = len(places) + 1
	}
	return places
}

const leastPacket, mostPacket = 576, ipx.MaxFrame - 18

// keys has the keys of each table, for a message.
var keys = map[string]string{
	"":         "same_numbers, dos_programs, max_packet, [settings], [[user]], [[group]], [[queue]], [[print_server]], [[file]], [[directory]] or [[trustee]]",
	"settings": "the keys of ncpd.toml", "user": "name, password or groups", "group": "name", "queue": "name, printers, prints or form",
	"print_server": "name, password or queues", "file": "path, text, hex, from or modified", "directory": "path or modified",
	"trustee": "path, name or rights",
}

var setupFile = config.Dialect{
	UnknownKey: func(path []string) string {
		return fmt.Sprintf("unknown key %s: use %s", strings.Join(path, "."), cmp.Or(keys[strings.ToLower(path[0])], keys[""]))
	},
	Syntax: `write a text as "text", a path as 'SYS:PUBLIC\A.TXT', a list as ["a", "b"] and a time as 1994-03-14 15:09:26`,
}

// Passwords returns those that the file gives, as a station would type them.
func (s *Setup) Passwords() []string {
	passwords := []string{""}
	add := func(password string) {
		if dos, err := s.Settings.CodePage.Encode(password); err == nil {
			passwords = append(passwords, dos)
		}
	}
	for _, u := range s.Users {
		add(u.Password)
	}
	for _, p := range s.PrintServers {
		add(p.Password)
	}
	return passwords
}
