package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"ncpd/ncp/client"
)

const netxRecording = "../../captures/netx.pcap"

func TestDecode(t *testing.T) {
	s := newSite(t)
	text := s.run("decode " + netxRecording)
	for _, want := range []string{
		`SAP nearest response: type[1]=0004 name[1]="SRV" address[1]=C0DE0001:000000000001:0451`,
		"request 23/24 Log in (keyed)", "72 Read from a file -> ok", `data="Hello from the server\r\n"`, "modified=1994-03-14T15:09:26",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no line has %s", want)
		}
	}
	type packet struct {
		Frame        int
		Kind, Call   string
		RequestFrame int `json:"request_frame"`
	}
	packets := map[int]packet{}
	for line := range strings.Lines(s.run("decode --json " + netxRecording)) {
		var p packet
		check(t, json.Unmarshal([]byte(line), &p))
		if packets[p.Frame] = p; p.Kind == "reply" && (p.Call == "" || packets[p.RequestFrame].Call != p.Call) {
			t.Errorf("%+v is not paired with its request", p)
		}
	}
	if len(packets) != strings.Count(text, "\n") {
		t.Errorf("%d objects for %d lines", len(packets), strings.Count(text, "\n"))
	}
	whole, err := os.ReadFile(netxRecording)
	check(t, err)
	if s.stdin = string(whole); s.run("decode -") != text {
		t.Error("standard input gives something else")
	}
}

// recordPrinting runs a server, and records a station that prints through its DOSBox tunnel.
func (s *site) recordPrinting(description string) string {
	recording := filepath.Join(s.TempDir(), "print.pcap")
	s.serve("--pcap", recording, "--allow-unencrypted-passwords")
	conn, err := s.login(client.User("SUPERVISOR"), "SECRET")
	check(s.T, err)
	_, err = conn.Call(s.Context(), 23, 63, []byte("\x00\x01\x0aSUPERVISOR\x06SECRET"))
	check(s.T, err)
	check(s.T, conn.Close())
	s.print("LASER", description)
	_ = s.stop(os.Kill) // which is its error
	return recording
}

func TestDecodeStable(t *testing.T) {
	fresh, used := newSite(t), newSite(t)
	used.run("user add ALICE --password WONDER")
	fresh.run("queue add LASER")
	used.run("queue add LASER")
	used.recordPrinting("earlier")
	used.run("job remove 1")
	first, second := fresh.recordPrinting("report"), used.recordPrinting("report")
	a, b := fresh.run("decode --stable", first), fresh.run("decode --stable", second)
	if a != b || !strings.Contains(a, "queue=id") {
		t.Errorf("two runs differ:\n%s\n%s", a, b)
	}
	if other := fresh.run("decode --stable", fresh.recordPrinting("letter")); !strings.Contains(other, `description="letter"`) {
		t.Errorf("what the station sent is masked:\n%s", other)
	}
}

func TestDecodeKeepsTextText(t *testing.T) {
	s := newSite(t)
	s.run("queue add LASER")
	recording := s.recordPrinting("A\x1b[2J\n1 forged\x7f\"é")
	for _, flags := range []string{"", "--json"} {
		out := s.run("decode "+flags, recording)
		if strings.ContainsFunc(out, func(r rune) bool { return unicode.IsControl(r) && r != '\n' }) || strings.Contains(out, "\n1 forged") {
			t.Errorf("%s: control characters get through:\n%q", flags, out)
		}
		if !strings.Contains(out, `é`) || strings.Contains(out, "SECRET") {
			t.Errorf("%s: want the description, and no password:\n%s", flags, out)
		}
	}
}

func TestTruncatedAndOtherFiles(t *testing.T) {
	s := newSite(t)
	whole, err := os.ReadFile(netxRecording)
	check(t, err)
	save := func(name string, content []byte) string {
		path := filepath.Join(t.TempDir(), name)
		check(t, os.WriteFile(path, content, 0o600))
		return path
	}
	cut := save("cut.pcap", whole[:len(whole)-5])
	for _, command := range [][]string{{"decode"}, {"replay", "--setup", "../../captures/netx.toml"}} {
		stdout, stderr, status := plain(t, append(command, cut)...)
		if status != 0 || stdout == "" || !strings.Contains(stderr, "warning: "+cut+": the file is truncated after frame") {
			t.Errorf("%s of a truncated file: status %d, %q", command[0], status, stderr)
		}
		for _, content := range []string{"", "Dear Sir,\r\n", "\x1f\x8b"} {
			s.fails("letter.txt: not a pcap or pcapng file", command[0], save("letter.txt", []byte(content)))
		}
		s.fails("missing.pcap", command[0], "missing.pcap")
		s.fails("the file is damaged after frame 0", command[0], save("bad.pcap", append(whole[:24:24], strings.Repeat("\x7f", 99)...)))
	}
	s.fails("holds no NCP", "replay", save("empty.pcap", whole[:24]))
}
