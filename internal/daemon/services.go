// Package daemon builds the server's parts from its settings, and runs them.
package daemon

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"ncpd/bindery"
	"ncpd/internal/account"
	"ncpd/internal/account/accounting"
	"ncpd/internal/codepage"
	"ncpd/internal/config"
	"ncpd/internal/files/volume"
	"ncpd/internal/host/datadir"
	"ncpd/internal/host/durable"
	"ncpd/internal/operate/admin"
	"ncpd/internal/printing"
	"ncpd/internal/printing/printers"
	"ncpd/internal/store"
	"ncpd/internal/store/migrations"
	"ncpd/ncp"
	"ncpd/qms"
)

// openServices opens a data folder, without links. Commands use that directly when no server runs.
func openServices(dir string, settings config.Config, adopt []string, patience time.Duration, log *slog.Logger) (_ *admin.Admin, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the data folder: %w: name another with --data", err)
	}
	if err := checkNoRestore(dir); err != nil {
		return nil, err
	}
	if err := checkStoreIsThere(dir); err != nil {
		return nil, err
	}
	zone := settings.TimeZone.Location
	a := &admin.Admin{Dir: dir, Location: zone, CodePage: settings.CodePage.Page}
	if a.Store, err = store.Open(filepath.Join(dir, datadir.Store), patience, log, migrations.All...); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, closeServices(a))
		}
	}()
	if a.Bindery, err = bindery.Open(a.Store, settings.Name.Text, settings.CodePage.Page); err != nil {
		return nil, err
	}
	var others []volume.Mount
	for _, v := range settings.Volumes {
		others = append(others, volume.Mount{Name: v.Name.Text, Folder: v.Path, ReadOnly: v.ReadOnly})
	}
	a.Volumes, err = volume.Open(volume.Config{
		SYS: filepath.Join(dir, datadir.SYS), Others: others, Private: dir, Adopt: adopt,
		Store: a.Store, Bindery: a.Bindery, CodePage: settings.CodePage.Page, Location: zone, Log: log,
		UndoDir: filepath.Join(dir, datadir.Undo), SalvageAge: settings.Salvage.MaxAge.Duration, SalvageBytes: int64(settings.Salvage.MaxMegabytes.N) << 20,
	})
	if err != nil {
		return nil, err
	}
	a.Queues, err = qms.Open(qms.Config{
		Store: a.Store, Bindery: a.Bindery, Folders: a.Volumes, Location: zone, Log: log,
		CodePageOf: func(q *qms.Queue) codepage.Page { return printing.CodePageOf(q, a.Bindery.CodePage) },
		HistoryDir: filepath.Join(dir, datadir.History), HistoryAge: settings.History.MaxAge.Duration,
		HistoryBytes: int64(settings.History.MaxMegabytes.N) << 20,
	})
	if err != nil {
		return nil, err
	}
	if a.Printers, err = printers.Open(a.Store, a.Bindery, a.Queues); err != nil {
		return nil, err
	}
	a.Accounting, err = accounting.Open(a.Store, a.Bindery)
	if err != nil {
		return nil, err
	}
	a.Passes = admin.NewPasses(a.Bindery, zone)
	lockout := settings.Lockout
	a.Gate = &account.Gate{
		Bindery: a.Bindery, Location: zone, Log: log,
		Lockout: account.Lockout{Failures: lockout.Failures.N, Within: lockout.Within.Duration, Lasts: lockout.Lasts.Duration},
	}
	// A new store, and the folder itself, are only as lasting as their names.
	// The parent may be closed to us, and is then not one that we just changed.
	_ = durable.SyncDir(filepath.Dir(dir))
	return a, durable.SyncDir(dir)
}

func closeServices(a *admin.Admin) error {
	var err error
	if a.Queues != nil {
		a.Queues.Close()
	}
	if a.Volumes != nil {
		err = a.Volumes.Close()
	}
	return errors.Join(err, a.Store.Close())
}

// giveFirstPassword sets SUPERVISOR's password if there is none yet.
func giveFirstPassword(a *admin.Admin, password func() string) error {
	if password == nil || a.Bindery.As(ncp.Supervisor).HasPassword(ncp.Supervisor) {
		return nil
	}
	_, err := admin.SetUserPassword.Call(a, admin.Account{Name: "SUPERVISOR", Password: password()})
	return err
}

// Reach returns the way to administer a data folder: through its running server
// or, if there is none, directly. Call done afterwards. If firstPassword is nil,
// SUPERVISOR's is left to the server's first start.
func Reach(dir string, firstPassword func() string, log *slog.Logger) (target admin.Target, done func() error, err error) {
	const (
		patience = 100 * time.Millisecond
		tries    = 300 // the store's holder may be a server that is starting, or another command
	)
	for range tries {
		if remote, err := admin.Dial(filepath.Join(dir, datadir.Scratch)); err == nil {
			return remote, remote.Close, nil
		}
		var settings config.Config
		if settings, err = config.Load(dir); err != nil {
			return nil, nil, err
		}
		var local *admin.Admin
		local, err = openServices(dir, settings, nil, patience, log)
		if errors.Is(err, store.ErrInUse) {
			continue
		}
		if err != nil {
			return nil, nil, err
		}
		if err := giveFirstPassword(local, firstPassword); err != nil {
			return nil, nil, errors.Join(err, closeServices(local))
		}
		return local, func() error { return closeServices(local) }, nil
	}
	return nil, nil, err
}
