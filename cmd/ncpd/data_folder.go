package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/alecthomas/kong"

	"ncpd/internal/daemon"
	"ncpd/internal/operate/admin"
)

const dataVariable = "NCPD_DATA"

// dataDir returns an absolute path.
func (a *app) dataDir() (dir string, err error) {
	named, isSet := os.LookupEnv(dataVariable)
	switch {
	case a.data != "":
		return filepath.Abs(a.data)
	case isSet && strings.TrimSpace(named) == "":
		return "", fmt.Errorf("%s is empty: set it to a data folder, or unset it for the default one", dataVariable)
	case isSet:
		return kong.ExpandPath(withoutLineEnd(named)), nil
	case runtime.GOOS == "windows" || runtime.GOOS == "darwin":
		dir, err = os.UserConfigDir() // where both keep an application's data too
	case filepath.IsAbs(os.Getenv("XDG_DATA_HOME")):
		dir = os.Getenv("XDG_DATA_HOME")
	default:
		dir, err = os.UserHomeDir()
		dir = filepath.Join(dir, ".local", "share")
	}
	if err != nil {
		return "", fmt.Errorf("%w: name a data folder with --data", err)
	}
	dir = filepath.Join(dir, "ncpd")
	if _, err := os.Stat(dir); err != nil {
		dir = cmp.Or(serviceFolder(), dir)
	}
	return filepath.Abs(dir)
}

// administer runs f on the data folder, through its server if one is running.
func (a *app) administer(f func(admin.Target) error) error {
	dir, err := a.dataDir()
	if err != nil {
		return err
	}
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) && !a.adding {
		return fmt.Errorf("there is no data folder %s: check --data and NCPD_DATA, or make it with `ncpd serve`", dir)
	}
	var firstPassword func() string
	if os.Getenv(supervisorPasswordVariable) != "" { // making one would mix it into the command's output
		firstPassword = a.firstPassword
	}
	return asOwnerOf(dir, func() error {
		target, done, err := daemon.Reach(dir, firstPassword, a.logger(slog.LevelWarn))
		if err != nil {
			return err
		}
		return errors.Join(f(target), done())
	})
}
