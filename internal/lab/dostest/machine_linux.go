package dostest

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/text/encoding/charmap"
)

const (
	cardPort = "300" // hexadecimal
	cardIRQ  = "10"

	pollInterval = 20 * time.Millisecond
)

// booted counts machines, to give each its own node address.
var booted atomic.Uint32

// Clients returns the folder that NCPD_CLIENTS names, or skips the test.
func Clients(t testing.TB) string {
	t.Helper()
	dir := os.Getenv("NCPD_CLIENTS")
	if dir == "" {
		t.Skip("set NCPD_CLIENTS to a folder of DOS clients (see go doc ncpd/internal/lab/dostest)")
	}
	return dir
}

// Machine is a PC running DOS. Use it from one goroutine.
type Machine struct {
	// Node is the address of its network card, and so its IPX node.
	Node net.HardwareAddr
	// COM2 is the other end of the second serial port. Only QEMU has one.
	COM2 *os.File

	work     string
	disk     disk
	emulator *exec.Cmd
	monitor  io.Writer
	stderr   bytes.Buffer  // read only after exited is closed
	exited   chan struct{} // closed once the emulator has ended
}

// Boot starts a machine in the caller's network namespace and returns without
// waiting for DOS. The machine is switched off when the test ends. What the
// shell says as it loads is the first text on COM1.
func Boot(t testing.TB, cfg Config) *Machine {
	t.Helper()
	m := newMachine(t, cfg)
	if cfg.Netdev == "" {
		// QEMU would make a missing tap itself, with nothing at the other end.
		if _, err := net.InterfaceByName(cfg.Tap); err != nil {
			t.Fatalf("tap %q must be made first: %v", cfg.Tap, err)
		}
		cfg.Netdev = "tap,script=no,downscript=no,ifname=" + cfg.Tap
	}
	// Paths are relative to work, since QEMU gives a comma in one a meaning.
	m.emulator = exec.Command("qemu-system-i386",
		"-accel", "tcg", "-m", "16", "-nodefaults", "-vga", "std", "-display", "none",
		"-rtc", "base=1995-01-01", // wrong, until a shell sets it from the server
		"-drive", "format=raw,if=ide,cache=unsafe,file="+filepath.Base(string(m.disk)),
		"-netdev", cfg.Netdev+",id=lan",
		"-device", fmt.Sprintf("ne2k_isa,netdev=lan,iobase=0x%s,irq=%s,mac=%s", cardPort, cardIRQ, m.Node),
		"-serial", "file:com1", "-chardev", "socket,id=com2,fd=3", "-serial", "chardev:com2", "-parallel", "file:lpt1", "-monitor", "stdio")
	if cfg.Slow {
		m.emulator.Args = append(m.emulator.Args, "-icount", "shift=7")
	}
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC|syscall.SOCK_NONBLOCK, 0)
	check(t, err)
	m.COM2 = os.NewFile(uintptr(ends[0]), "COM2")
	emulatorsEnd := os.NewFile(uintptr(ends[1]), "COM2")
	defer emulatorsEnd.Close()
	m.emulator.ExtraFiles = []*os.File{emulatorsEnd}
	m.monitor, err = m.emulator.StdinPipe()
	check(t, err)
	m.start(t)
	return m
}

// check ends the test if a step of the boot has failed.
func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("boot DOS: %v", err)
	}
}

func newMachine(t testing.TB, cfg Config) *Machine {
	work := t.TempDir()
	m := &Machine{Node: cfg.Node, work: work, disk: buildDisk(t, work, cfg), exited: make(chan struct{})}
	if n := booted.Add(1); m.Node == nil {
		m.Node = net.HardwareAddr{0x52, 0x54, 0, byte(n >> 16), byte(n >> 8), byte(n)}
	}
	check(t, os.WriteFile(filepath.Join(work, "com1"), nil, 0o600))
	return m
}

func (m *Machine) start(t testing.TB) {
	m.emulator.Dir = m.work
	m.emulator.Stderr = &m.stderr
	// A test that panics or times out runs no clean-up.
	m.emulator.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	check(t, m.emulator.Start())
	go func() {
		defer close(m.exited)
		_ = m.emulator.Wait() // the reason is on its standard error
	}()
	t.Cleanup(m.Stop)
}

// Stop cuts the power, so the shell does not log out. It frees the tap.
func (m *Machine) Stop() {
	_ = m.emulator.Process.Kill() // fails only if the emulator has ended
	<-m.exited
	m.COM2.Close()
}

// Wait waits until marker has appeared on COM1, and returns all the text written
// there since boot, without carriage returns. The error holds that text and the screen.
func (m *Machine) Wait(marker string, timeout time.Duration) (string, error) {
	var text string
	err := m.poll(timeout, func() (bool, error) {
		raw, err := os.ReadFile(filepath.Join(m.work, "com1"))
		text = strings.ReplaceAll(decode(raw), "\r", "")
		return strings.Contains(text, marker), err
	})
	if err == nil {
		return text, nil
	}
	screen, screenErr := m.Screen()
	if screenErr != nil {
		screen = "not available"
	}
	return text, fmt.Errorf("waiting for %q: %w\n--- COM1\n%s\n--- screen\n%s", marker, err, text, screen)
}

// Printed returns all that has left QEMU's parallel port.
func (m *Machine) Printed() ([]byte, error) { return os.ReadFile(filepath.Join(m.work, "lpt1")) }

// ReadFile returns a file of drive C:, such as `OUT\COPY.TXT`, which DOS must have closed.
func (m *Machine) ReadFile(name string) ([]byte, error) {
	return m.disk.mcopy("::/"+strings.ReplaceAll(name, `\`, "/"), "-")
}

// poll calls check until it is done or fails, the time is up, or the emulator ends.
func (m *Machine) poll(timeout time.Duration, check func() (done bool, err error)) error {
	deadline := time.After(timeout)
	for {
		if done, err := check(); done || err != nil {
			return err
		}
		select {
		case <-m.exited:
			return fmt.Errorf("the emulator ended (%v): %s", m.emulator.ProcessState, bytes.TrimSpace(m.stderr.Bytes()))
		case <-deadline:
			return fmt.Errorf("timed out after %v", timeout)
		case <-time.After(pollInterval):
		}
	}
}

func decode(dos []byte) string {
	text, _ := charmap.CodePage437.NewDecoder().Bytes(dos) // every byte has a character
	return string(text)
}
