package dostest

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	screenAddress = 0xB8000
	screenRows    = 25
	screenColumns = 80
	screenSize    = screenRows * screenColumns * 2 // a character, then its colour
	screenTimeout = 10 * time.Second

	keyHeld = 20 * time.Millisecond
	// keyPause keeps QEMU's short queue of keys from overflowing.
	keyPause = 80 * time.Millisecond
)

// tell gives QEMU's monitor a command.
func (m *Machine) tell(command string) error {
	if m.monitor == nil {
		return errors.New("only QEMU takes keys and shows its screen")
	}
	if _, err := fmt.Fprintln(m.monitor, command); err != nil {
		return fmt.Errorf("tell QEMU %q: %w", command, err)
	}
	return nil
}

// dump gives a command that writes a file, and returns that once it is whole.
func (m *Machine) dump(command string, isWhole func([]byte) bool) (file []byte, err error) {
	path := filepath.Join(m.work, "dump")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		return nil, err
	}
	if err := m.tell(command + ` "dump"`); err != nil {
		return nil, err
	}
	err = m.poll(screenTimeout, func() (done bool, err error) {
		file, err = os.ReadFile(path)
		return isWhole(file), err
	})
	return file, err
}

// Press types keys by QEMU's names for them, such as "a", "ret" and "alt-f10".
func (m *Machine) Press(keys ...string) error {
	for _, key := range keys {
		if err := m.tell(fmt.Sprintf("sendkey %s %d", key, keyHeld.Milliseconds())); err != nil {
			return err
		}
		time.Sleep(keyPause)
	}
	return nil
}

// Screen returns what the text screen shows.
func (m *Machine) Screen() (string, error) {
	cells, err := m.dump(fmt.Sprintf("pmemsave %d %d", screenAddress, screenSize), func(file []byte) bool { return len(file) == screenSize })
	if err != nil {
		return "", fmt.Errorf("read the screen: %w", err)
	}
	var characters []byte
	for cell := range slices.Chunk(cells, 2) {
		characters = append(characters, cell[0])
	}
	var rows []string
	for row := range slices.Chunk(characters, screenColumns) {
		rows = append(rows, strings.TrimRight(decode(row), " \x00"))
	}
	return strings.TrimRight(strings.Join(rows, "\n"), "\n"), nil
}

// Photograph writes a picture of the screen to a PPM file.
func (m *Machine) Photograph(path string) error {
	file, err := m.ppm()
	if err != nil {
		return err
	}
	return os.WriteFile(path, file, 0o600)
}

// ppm returns the screen as a PPM file.
func (m *Machine) ppm() ([]byte, error) {
	return m.dump("screendump", func(file []byte) bool {
		var width, height int
		rest := bytes.NewReader(file)
		_, incomplete := fmt.Fscanf(rest, "P6\n%d %d\n255\n", &width, &height)
		return incomplete == nil && rest.Len() == width*height*pixelSize
	})
}
