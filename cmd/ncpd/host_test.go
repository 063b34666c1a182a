package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestStartAndStatusNameOutputsThatCannotWork(t *testing.T) {
	s, outside := newSite(t), t.TempDir()
	file := filepath.Join(outside, "file")
	check(t, os.WriteFile(file, nil, 0o600))
	s.run("queue add FINE --output", "pdf:"+filepath.Join(outside, "not", "yet"))
	s.run("queue add FOLDER --output", "dir:"+filepath.Join(file, "below"))
	s.run("queue add PORT --output", "device:"+filepath.Join(outside, "lp0"))
	s.run("queue add PROGRAM --output", "command:"+filepath.Join(outside, "print"))
	for _, said := range []string{s.serve(), s.run("status"), s.run("status --json")} {
		for _, want := range []string{"queue FOLDER cannot be written", "queue PORT has no device", "queue PROGRAM cannot run"} {
			if !strings.Contains(said, want) || strings.Contains(said, "queue FINE") {
				t.Errorf("want %q, and nothing of FINE, in %s", want, said)
			}
		}
	}
}

func TestResettingSupervisorSaysWhatElseToDo(t *testing.T) {
	s := newSite(t)
	s.run("user set SUPERVISOR --disabled --expires 1999-12-31 --password-expires 1999-12-31 --grace-logins 0 --hours none --stations 1")
	_, said, status := s.try("user passwd supervisor --password NEW")
	advice := strings.Split(said, "`")
	if status != 0 || len(advice) != 3 {
		t.Fatalf("status %d: %s", status, said)
	}
	s.run(strings.TrimPrefix(advice[1], "ncpd"))
	s.serve()
	s.wantLogin(nil, "SUPERVISOR", "NEW")
}

func TestStationsCanFetchTheWarningAtSIGTERM(t *testing.T) {
	s := newSite(t)
	s.serve()
	conn := s.wantLogin(nil, "SUPERVISOR", "SECRET")
	check(t, s.server.Process.Signal(syscall.SIGTERM))
	for message := []byte(nil); !strings.Contains(string(message), "going down"); time.Sleep(10 * time.Millisecond) {
		var err error
		message, err = conn.Call(t.Context(), 21, 1, nil)
		check(t, err)
	}
	check(t, s.server.Wait())
}

func TestCompletion(t *testing.T) {
	for typed, want := range map[string]string{
		"ba":                       "backup",
		"--data user queue st":     "start stop",
		"backup --no":              "--no-volumes",
		"user set ALICE --en":      "--enabled",
		"queue add Q --banner ":    "on off job",
		"queue add Q --banner = j": "job",
		"completion ":              "bash zsh fish",
		"restore ":                 "",
		"--data ":                  "",
	} {
		var out strings.Builder
		(&app{stdout: &out}).run(append([]string{completeWord}, strings.Split(typed, " ")...))
		if got := strings.ReplaceAll(out.String(), "\n", " "); got != want {
			t.Errorf("%q offers %q, want %q", typed, got, want)
		}
	}
}
