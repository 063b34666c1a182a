package daemon

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"ncpd/internal/config"
	"ncpd/internal/host/datadir"
	"ncpd/internal/store"
)

// Adopt makes whatever folders are at the named volumes' paths those volumes.
func Adopt(dir string, names []string, log *slog.Logger) error {
	if _, err := os.Stat(filepath.Join(dir, datadir.Store)); err != nil {
		return fmt.Errorf("there is no server to adopt a volume: %w: check --data and NCPD_DATA", err)
	}
	settings, err := config.Load(dir)
	if err != nil {
		return err
	}
	known := []string{"SYS"}
	for _, v := range settings.Volumes {
		known = append(known, v.Name.Text)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return fmt.Errorf("there is no volume %s, only %v: add it to %s", name, known, datadir.Settings)
		}
	}
	a, err := openServices(dir, settings, names, startPatience, log)
	if errors.Is(err, store.ErrInUse) {
		return errors.New("a volume cannot be adopted while the server runs: stop it first")
	}
	if err != nil {
		return err
	}
	return closeServices(a)
}
