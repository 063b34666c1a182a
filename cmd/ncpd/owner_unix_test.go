//go:build unix

package main

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

const nobody = 65534

// strangersSite has a data folder of an unprivileged user: the caller, unless that is root.
func strangersSite(t *testing.T) (s *site, owner uint32) {
	s = newSite(t)
	if os.Getuid() != 0 {
		return s, uint32(os.Getuid())
	}
	check(t, os.Chmod(filepath.Dir(s.dir), 0o755))
	err := os.Chown(s.dir, nobody, nobody)
	if errors.Is(err, syscall.EINVAL) && os.Getenv("CI") == "" {
		t.Skip("this user namespace has no ID for another user")
	}
	check(t, err)
	return s, nobody
}

func TestAllInADataFolderStaysItsOwners(t *testing.T) {
	first, owner := strangersSite(t)
	second, _ := strangersSite(t)
	archive := filepath.Join(t.TempDir(), "backup")
	for _, step := range []struct {
		site *site
		line string
	}{{first, "user add ALICE --password X"}, {first, "queue add LASER"}, {first, "backup " + archive}, {second, "restore " + archive}, {second, "queue show LASER"}} {
		if out, err := step.site.program(strings.Fields(step.line)...).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v: %s", step.line, err, out)
		}
		check(t, filepath.Walk(step.site.dir, func(path string, stat fs.FileInfo, err error) error {
			if err == nil && stat.Sys().(*syscall.Stat_t).Uid != owner {
				t.Errorf("%s left %s to another user", step.line, path)
			}
			return err
		}))
	}
	if os.Getuid() == 0 {
		first.fails("start the server as that user", "serve --dosbox 127.0.0.1:0")
	}
}
