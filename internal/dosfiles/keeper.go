package dosfiles

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"slices"
	"strings"
	"time"

	"ncpd/internal/host/durable"
)

// watchInterval is how long ours may shadow a program that the user has just added.
const watchInterval = 5 * time.Second

// inLogin go in SYS:LOGIN as well as SYS:PUBLIC: those that are of use before
// login, and those that batch files may already run from there.
var inLogin = []string{
	"ATTACH.COM", "CAPTURE.COM", "DBIPX.COM", "ENDCAP.COM", "LOGIN.COM", "LOGOUT.COM", "MAP.COM",
	"NPRINT.COM", "QLIST.COM", "SETPASS.COM", "SLIST.COM", "SPRINTER.COM", "WHOAMI.COM",
}

// neededBeforeLogin stay in SYS:LOGIN whatever SYS:PUBLIC holds, which a station cannot see yet.
var neededBeforeLogin = []string{"LOGIN.COM", "SLIST.COM"}

// A Keeper looks after the programs in SYS:LOGIN and SYS:PUBLIC.
type Keeper struct {
	sys      string
	log      *slog.Logger
	programs []program
	known    []string // a fingerprint of each version that this data folder has had
}

// Install makes the programs in the SYS volume's folder current. The file named
// record tells older versions from the user's own. A failure is only logged,
// since the server can do without the programs.
func Install(sys, record string, log *slog.Logger) *Keeper {
	k := &Keeper{sys: sys, log: log, programs: programs()}
	err := k.remember(record)
	if err == nil {
		err = k.visit(k.install)
	}
	if err != nil {
		log.Warn("cannot put the DOS programs in SYS:LOGIN and SYS:PUBLIC", "error", err)
	}
	return k
}

// Watch withdraws a program of ours when the user adds one of that name, until ctx ends.
func (k *Keeper) Watch(ctx context.Context) {
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	for complained := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		err := k.visit(k.withdraw)
		if err != nil && !complained {
			k.log.Warn("cannot check the DOS programs in SYS:LOGIN and SYS:PUBLIC", "error", err)
		}
		complained = err != nil
	}
}

func fingerprint(name string, code []byte) string {
	return fmt.Sprintf("%x  %s", sha256.Sum256(code), name)
}

// remember adds this version to the record, before any of it is installed.
func (k *Keeper) remember(record string) error {
	text, err := os.ReadFile(record)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	k.known = strings.FieldsFunc(string(text), func(r rune) bool { return r == '\r' || r == '\n' })
	recorded := len(k.known)
	for _, p := range k.programs {
		if line := fingerprint(p.name, p.code); !slices.Contains(k.known, line) {
			k.known = append(k.known, line)
		}
	}
	if len(k.known) == recorded {
		return nil
	}
	return durable.WriteFile(record, 0o600, func(w io.Writer) error {
		_, err := fmt.Fprintln(w, strings.Join(k.known, "\n"))
		return err
	})
}

// visit calls act for each program in each folder. The rival is a program of the
// user's that ours would shadow there, or "".
func (k *Keeper) visit(act func(f folder, p program, rival string) error) error {
	sys, err := listFolder(os.OpenRoot(k.sys))
	if err != nil {
		return err
	}
	defer sys.Close()
	public, publicErr := sys.open("PUBLIC")
	login, loginErr := sys.open("LOGIN")
	errs := []error{publicErr, loginErr}
	if publicErr == nil {
		defer public.Close()
		for _, p := range k.programs {
			errs = append(errs, act(public, p, public.rival(p)))
		}
	}
	if loginErr == nil {
		defer login.Close()
		for _, p := range k.programs {
			if !slices.Contains(inLogin, p.name) {
				continue
			}
			rival := login.rival(p)
			// DOS looks in the current directory, which is often SYS:LOGIN, before the PATH.
			if rival == "" && !slices.Contains(neededBeforeLogin, p.name) {
				if rival = public.rival(p); rival == "" && public.state(p, k.known) == theirs {
					rival = p.name
				}
			}
			errs = append(errs, act(login, p, rival))
		}
	}
	return errors.Join(errs...)
}

// open opens a subfolder, whatever its letter case on the host.
func (f folder) open(name string) (folder, error) {
	if i := slices.IndexFunc(f.names, func(n string) bool { return strings.EqualFold(n, name) }); i >= 0 {
		name = f.names[i]
	}
	return listFolder(f.OpenRoot(name))
}

func (k *Keeper) install(f folder, p program, rival string) error {
	if rival != "" {
		return k.withdraw(f, p, rival)
	}
	if s := f.state(p, k.known); s == current || s == theirs {
		return nil
	}
	return f.write(p)
}

func (k *Keeper) withdraw(f folder, p program, rival string) error {
	if rival == "" {
		return nil
	}
	if s := f.state(p, k.known); s != current && s != outdated {
		return nil
	}
	if err := f.Remove(p.name); err != nil {
		return err
	}
	k.log.Info("withdrew a DOS program in favour of yours", "folder", f.Name(), "ours", p.name, "yours", rival)
	return nil
}
