package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ncpd/internal/replay"
)

// plain runs a command without --data.
func plain(t *testing.T, args ...string) (stdout, stderr string, status int) {
	var out, complaints bytes.Buffer
	status = (&app{ctx: t.Context(), stdout: &out, stderr: &complaints}).run(args)
	return out.String(), complaints.String(), status
}

func TestReplay(t *testing.T) {
	unused := filepath.Join(t.TempDir(), "unused")
	t.Setenv("NCPD_DATA", unused)
	if stdout, stderr, status := plain(t, "replay", netxRecording); status != 0 || stderr != "" || !strings.Contains(stdout, "replies are as recorded") {
		t.Errorf("status %d: %s%s", status, stdout, stderr)
	}
	if _, err := os.Stat(unused); err == nil {
		t.Error("NCPD_DATA was used")
	}

	whole, err := os.ReadFile(netxRecording)
	check(t, err)
	changed := filepath.Join(t.TempDir(), "changed.pcap")
	check(t, os.WriteFile(changed, bytes.Replace(whole, []byte("Hello from"), []byte("Jello from"), 1), 0o600))
	stdout, stderr, status := plain(t, "replay", changed, "--setup", "../../captures/netx.toml", "--json")
	var d replay.Difference
	check(t, json.Unmarshal([]byte(stdout), &d))
	if status != 1 || d.Call != "72" || d.Field != "data" || !strings.Contains(stderr, ": 1 of ") {
		t.Errorf("status %d: %s%s", status, stdout, stderr)
	}
	if _, stderr, status = plain(t, "replay", changed); status != 1 || !strings.Contains(stderr, "not known for SUPERVISOR: give it in "+strings.TrimSuffix(changed, "pcap")+"toml") {
		t.Errorf("without a setup: status %d: %s", status, stderr)
	}
}

func TestReplayAtACopy(t *testing.T) {
	s, before := newSite(t), newSite(t)
	s.run("queue add LASER")
	check(t, os.CopyFS(before.dir, os.DirFS(s.dir)))
	recording := s.recordPrinting("report")
	check(t, os.WriteFile(filepath.Join(before.dir, "ncpd.toml"), []byte("allow_unencrypted_passwords = true"), 0o600))
	before.says("replies are as recorded", "replay", recording)
	if jobs := before.descriptions("job list"); jobs != "" {
		t.Errorf("the folder has got the job %q", jobs)
	}
}
