package daemon

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ncpd/internal/config"
	"ncpd/ipx"
	"ncpd/nic"
)

// Where the server listens if no link is named.
const (
	DefaultDOSBox      = "127.0.0.1:10213"
	DefaultUDPEthernet = "127.0.0.1:10214"
)

type links struct {
	open     []ipx.Link
	statuses map[int]func() nic.Status // by index in open, since a recorder hides the method
	bound    map[string][]string
	capture  *os.File
}

// A linkKind is one of the settings' lists of links.
type linkKind struct {
	key   string
	given []string
	// complete, if not nil, spells out what the user typed.
	complete func(string) (string, error)
	open     func(given string, node ipx.Node) (ipx.Link, error)
}

func linkKinds(settings config.Config, log *slog.Logger) []linkKind {
	var secrets []string
	for _, localSwitch := range settings.LocalSwitch {
		secrets = append(secrets, localSwitch.Secret)
	}
	return []linkKind{
		{"ethernet", settings.Ethernet, nil, func(s string, _ ipx.Node) (ipx.Link, error) { return nic.OpenEthernet(s, log) }},
		{"tap", settings.Tap, nil, func(s string, n ipx.Node) (ipx.Link, error) { return nic.OpenTap(s, n, log) }},
		{"dosbox", settings.DOSBox, HostPort, func(s string, _ ipx.Node) (ipx.Link, error) { return nic.ListenDOSBox(s) }},
		{"dosbox_join", settings.DOSBoxJoin, HostPort, func(s string, _ ipx.Node) (ipx.Link, error) { return nic.JoinDOSBox(s, log) }},
		{"udp_ethernet", settings.UDPEthernet, HostPort, func(s string, n ipx.Node) (ipx.Link, error) { return nic.ListenUDPEthernet(s, n, log) }},
		{"stream", settings.Stream, StreamAddress, func(s string, n ipx.Node) (ipx.Link, error) { return nic.ListenStream(s, n, log) }},
		{"local_switch", secrets, nil, func(s string, n ipx.Node) (ipx.Link, error) { return nic.JoinLocalSwitch(s, n, log) }},
	}
}

func (l *links) openConfigured(settings config.Config, log *slog.Logger) error {
	kinds := linkKinds(settings, log)
	if len(l.open)+len(settings.NCPIP) == 0 && !slices.ContainsFunc(kinds, func(k linkKind) bool { return len(k.given) > 0 }) {
		settings.DOSBox, settings.UDPEthernet = []string{DefaultDOSBox}, []string{DefaultUDPEthernet}
		kinds = linkKinds(settings, log)
	}
	l.statuses = map[int]func() nic.Status{}
	for _, kind := range kinds {
		if err := l.openKind(kind, settings.Dir(), log); err != nil {
			return err
		}
	}
	for _, hub := range l.bound["dosbox_join"] {
		if slices.ContainsFunc(l.bound["dosbox"], func(own string) bool { return own == hub || own == strings.Replace(hub, "127.0.0.1", "0.0.0.0", 1) }) {
			return fmt.Errorf("the hub at %s is this server's own, so every station would be answered twice: leave out --dosbox-join", hub)
		}
	}
	return nil
}

func (l *links) openKind(kind linkKind, dir string, log *slog.Logger) (err error) {
	flag := "--" + strings.ReplaceAll(kind.key, "_", "-")
	var opened []string
	for _, given := range kind.given {
		if kind.complete != nil {
			if given, err = kind.complete(given); err != nil {
				return fmt.Errorf("%s: %w", flag, err)
			}
		}
		if anyPort := kind.complete != nil && strings.HasSuffix(given, ":0"); slices.Contains(opened, given) && !anyPort {
			return fmt.Errorf("%s: one link is named twice, so every station would be answered twice: name it once", flag)
		}
		link, err := kind.open(given, cardNode(dir, kind.key, given))
		if err != nil {
			return err
		}
		status := link.(interface{ Status() nic.Status }).Status
		l.statuses[len(l.open)] = status
		l.open, opened = append(l.open, link), append(opened, given)
		l.noteBound(kind.key, status().Address)
		log.Info("link open", "kind", flag[2:], "address", status().Address)
	}
	return nil
}

// cardNode makes the server's MAC address on a link that has no real card. It is
// the same at each start, since stations keep it, and differs between servers.
func cardNode(dir, kind, given string) ipx.Node {
	host, _ := os.Hostname() // the folder alone will do
	dir, _ = filepath.Abs(dir)
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", host, dir, kind, given))
	sum[0] = 0x02 // locally administered, and not a group
	return ipx.Node(sum[:])
}

func (l *links) record(path string, log *slog.Logger) (err error) {
	// It will hold the stations' data, so it is its owner's alone even if it exists.
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
		if err := os.Chmod(path, 0o600); err != nil {
			return err
		}
	}
	if l.capture, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600); err != nil {
		return fmt.Errorf("cannot record: %w: give --pcap a file in a folder that you can write", err)
	}
	recorder, err := nic.NewRecorder(l.capture)
	if err != nil {
		return err
	}
	recorder.Log = log
	for i, link := range l.open {
		l.open[i] = recorder.Wrap(link)
	}
	return nil
}

// openAll opens the links of the settings, and records them if asked.
func (l *links) openAll(settings config.Config, log *slog.Logger) error {
	if err := l.openConfigured(settings, log); err != nil || settings.Pcap == "" {
		return err
	}
	return l.record(settings.Pcap, log)
}

// closeAll is for a start that failed; a router that ran has closed its links.
func (l *links) closeAll() error {
	var errs []error
	for _, link := range l.open {
		errs = append(errs, link.Close())
	}
	return errors.Join(errs...)
}

func (l *links) closeCapture() error {
	if l.capture == nil {
		return nil
	}
	return l.capture.Close()
}
