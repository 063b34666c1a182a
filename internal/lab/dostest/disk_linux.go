package dostest

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Shell is a NetWare shell. Its value is the command that loads it.
type Shell string

// The shells that a machine can load.
const (
	NETX Shell = "NETX"
	VLM  Shell = "VLM"
)

// Frame is an Ethernet frame type, as NET.CFG spells it.
type Frame string

// The frame types that the ODI driver knows.
const (
	EthernetII Frame = "Ethernet_II"
	Raw8023    Frame = "Ethernet_802.3"
	LLC8022    Frame = "Ethernet_802.2"
	SNAP       Frame = "Ethernet_SNAP"
)

// BatchEnd is written to COM1 after the last line of [Config.Batch].
const BatchEnd = "END-OF-BATCH"

// Config describes one machine.
type Config struct {
	Shell Shell
	Frame Frame  // LLC8022 if empty
	Tap   string // an existing tap device that no other machine uses
	// Netdev, in place of Tap, is a QEMU back end without its id, such as
	// "stream,server=off,addr.type=unix,addr.path=/run/lan.sock".
	Netdev string
	Node   net.HardwareAddr  // the card's address; a new one if empty
	Files  map[string][]byte // put in C:\ under these 8.3 names, byte for byte
	Batch  []string          // run in C:\ once the shell has loaded, or failed to
	Early  []string          // run in C:\ before the drivers load
	// Requester is further lines for NET.CFG's section "NetWare DOS Requester".
	Requester []string
	// Country is DOS's country and code page, such as "007,866". It is the USA and 437 if empty.
	Country string
	// Slow makes QEMU's PC run some eight million instructions a second. Programs in Borland Pascal crash on a faster one.
	Slow bool
	// Windows boots from windows.img, so that Batch can run WIN. It needs VLM.
	Windows bool

	drivers []string // loaded before the shell, in place of the ODI stack
}

// disk is the path of a hard disk image.
type disk string

// partitionOffset is where sector 63 starts, in mtools' notation.
const partitionOffset = "@@32256"

// buildDisk makes the disk for cfg in the folder work.
func buildDisk(t testing.TB, work string, cfg Config) disk {
	clients := Clients(t)
	if cfg.Shell != NETX && cfg.Shell != VLM {
		t.Fatalf("unknown shell %q: use NETX or VLM", cfg.Shell)
	}
	name := "msdos.img"
	if cfg.Windows {
		name = "windows.img"
	}
	image, err := os.ReadFile(filepath.Join(clients, name))
	check(t, err)
	d := disk(filepath.Join(work, "c.img"))
	check(t, os.WriteFile(string(d), image, 0o600))

	root := filepath.Join(work, "root")
	for _, folder := range []string{"odi", strings.ToLower(string(cfg.Shell)), "programs"} {
		from := filepath.Join(clients, folder)
		if err := os.CopyFS(filepath.Join(root, "NW"), os.DirFS(from)); err != nil {
			t.Fatalf("copy %s: %v", from, err)
		}
	}
	for _, files := range []map[string][]byte{cfg.startupFiles(), cfg.Files} {
		for name, data := range files {
			check(t, os.WriteFile(filepath.Join(root, name), data, 0o600))
		}
	}
	entries, err := os.ReadDir(root)
	check(t, err)
	args := []string{"-s", "-o"}
	for _, e := range entries {
		args = append(args, filepath.Join(root, e.Name()))
	}
	_, err = d.mcopy(append(args, "::/")...)
	check(t, err)
	return d
}

func (cfg Config) startupFiles() map[string][]byte {
	// NETX puts its drives after LASTDRIVE; VLM takes its drives from DOS.
	lastDrive := "E"
	if cfg.Shell == VLM {
		lastDrive = "Z"
	}
	if cfg.drivers == nil {
		cfg.drivers = []string{"LSL", "NE2000", "IPXODI"}
	}
	system := []string{
		"SWITCHES=/F",             // no two-second pause at boot
		`DEVICE=C:\DOS\POWER.EXE`, // keeps an idle guest off the host's processor
		"FILES=40",
		"LASTDRIVE=" + lastDrive,
	}
	if cfg.Country != "" {
		system = append(system, "COUNTRY="+cfg.Country+`,C:\DOS\COUNTRY.SYS`)
	}
	path, protocols := `C:\DOS;C:\NW`, "BIND"
	if cfg.Windows {
		system = append(system, `DEVICE=C:\WINDOWS\HIMEM.SYS /TESTMEM:OFF`, `DEVICE=C:\WINDOWS\IFSHLP.SYS`, "DOS=HIGH", "SET NWLANGUAGE=ENGLISH")
		path += `;C:\WINDOWS;C:\WINDOWS\SYSTEM`
		protocols = "NDS BIND"
	}
	return map[string][]byte{
		"CONFIG.SYS": dosText(system...),
		"NW/NET.CFG": dosText(
			"Link Driver NE2000",
			"  PORT "+cardPort,
			"  INT "+cardIRQ,
			"  FRAME "+string(cmp.Or(cfg.Frame, LLC8022)),
			"NetWare DOS Requester",
			"  FIRST NETWORK DRIVE = F",
			"  NETWARE PROTOCOL = "+protocols,
			"  "+strings.Join(cfg.Requester, "\r\n  "),
		),
		"AUTOEXEC.BAT": dosText(
			"PATH "+path,
			strings.Join(cfg.Early, "\r\n"),
			`CD \NW`,
			strings.Join(cfg.drivers, "\r\n"),
			string(cfg.Shell)+" >COM1",
			"C:",
			`CD \`,
			strings.Join(cfg.Batch, "\r\n"),
			"ECHO "+BatchEnd+">COM1",
		),
	}
}

func dosText(lines ...string) []byte {
	return []byte(strings.Join(lines, "\r\n") + "\r\n")
}

// mcopy runs mtools' mcopy on the disk and returns its standard output.
func (d disk) mcopy(args ...string) ([]byte, error) {
	cmd := exec.Command("mcopy", append([]string{"-i", string(d) + partitionOffset}, args...)...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("mcopy (from mtools): %w: %s", err, strings.TrimSpace(stderr.String()))
	}
	return out, nil
}
