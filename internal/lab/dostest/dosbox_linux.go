package dostest

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// DOSBox is an emulator of that family.
type DOSBox int

const (
	// Classic is DOSBox 0.74. The shell uses its built-in IPX, through DBIPX.COM.
	Classic DOSBox = iota
	// X is DOSBox-X. The shell uses ODI on its NE2000, which it leads to the hub.
	X
)

// BootDOSBox is [Boot] for a machine that joins the IPXNET hub at an address.
// It ignores the Config's Tap and Netdev. The machine has no Screen.
func BootDOSBox(t testing.TB, kind DOSBox, hub string, cfg Config) *Machine {
	t.Helper()
	program := "dosbox"
	if kind == X {
		program = filepath.Join(Clients(t), "dosbox-x")
		if _, err := os.Stat(program); err != nil {
			t.Skipf("no DOSBox-X: %v", err)
		}
	} else {
		cfg.drivers = []string{"DBIPX"}
	}
	m := newMachine(t, cfg)
	host, port, err := net.SplitHostPort(hub)
	check(t, err)
	settings := []string{
		"[sdl]", "output=surface", "[cpu]", "cycles=30000", "[mixer]", "nosound=true",
		"[serial]", fmt.Sprintf("serial1=nullmodem server:127.0.0.1 port:%d transparent:1", m.listenCOM1(t)),
		"[ipx]", "ipx=true",
		"[ne2000]", "ne2000=true", "nicbase=" + cardPort, "nicirq=" + cardIRQ, "macaddr=" + m.Node.String(), "backend=nothing",
		"[autoexec]",
		"ipxnet connect " + host + " " + port,
		"imgmount 2 " + filepath.Base(string(m.disk)) + " -t hdd -fs none -size " + m.disk.geometry(t),
		"boot -l c",
	}
	check(t, os.WriteFile(filepath.Join(m.work, "dosbox.conf"), []byte(strings.Join(settings, "\n")+"\n"), 0o600))
	m.emulator = exec.Command(program, "-conf", "dosbox.conf")
	m.emulator.Env = append(os.Environ(), "SDL_VIDEODRIVER=dummy", "SDL_AUDIODRIVER=dummy", "HOME="+m.work)
	m.emulator.Stdout = &m.stderr
	m.start(t)
	return m
}

// listenCOM1 copies a null modem's bytes to the file that Wait reads, since
// DOSBox cannot write its serial port to one. It returns the TCP port.
func (m *Machine) listenCOM1(t testing.TB) int {
	file, err := os.OpenFile(filepath.Join(m.work, "com1"), os.O_WRONLY, 0)
	check(t, err)
	t.Cleanup(func() { file.Close() })
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		if conn, err := listener.Accept(); err == nil {
			defer conn.Close()
			_, _ = io.Copy(file, conn) // until the emulator is stopped
		}
	}()
	return listener.Addr().(*net.TCPAddr).Port
}

// geometry returns IMGMOUNT's -size for the disk, from where its partition ends.
func (d disk) geometry(t testing.TB) string {
	const sectorSize, lastHead, lastSector = 512, 0x1C3, 0x1C4
	image, err := os.ReadFile(string(d))
	check(t, err)
	heads, sectors := int(image[lastHead])+1, int(image[lastSector]&0x3F)
	return fmt.Sprintf("%d,%d,%d,%d", sectorSize, sectors, heads, len(image)/sectorSize/sectors/heads)
}
