package daemon

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"

	"ncpd/internal/config"
	"ncpd/ipx"
	"ncpd/nic"
)

// DefaultDOSBox is where the tunnel listens if no link is named.
const DefaultDOSBox = "127.0.0.1:10213"

type links struct {
	open    []ipx.Link
	bound   map[string][]string
	capture *os.File
}

func (l *links) openConfigured(settings config.Config, log *slog.Logger) error {
	if len(l.open)+len(settings.Ethernet)+len(settings.DOSBox)+len(settings.NCPIP) == 0 {
		settings.DOSBox = []string{DefaultDOSBox}
	}
	for i, name := range settings.Ethernet {
		if slices.Contains(settings.Ethernet[:i], name) {
			return fmt.Errorf("interface %q is named twice, so every station would be answered twice: name it once", name)
		}
		link, err := nic.OpenEthernet(name, log)
		if err != nil {
			return err
		}
		l.open = append(l.open, link)
	}
	for _, address := range settings.DOSBox {
		hub, err := nic.ListenDOSBox(address)
		if err != nil {
			return err
		}
		l.open = append(l.open, hub)
		l.noteBound("dosbox", hub.Addr().String())
		log.Info("DOSBox tunnel open", "address", hub.Addr().String())
	}
	return nil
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
