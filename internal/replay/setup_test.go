package replay

import (
	"fmt"
	"io/fs"
	"maps"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"ncpd/internal/config"
	"ncpd/internal/operate/admin"
	"ncpd/ncp"
)

func TestSetupAsUsersSaveIt(t *testing.T) {
	dir := t.TempDir()
	recording := record(t, dir, nil, func(s *studio) {
		s.furnish()
		path, dated := filepath.Join(s.data, "SYS", "DATA", "MENU.TXT"), time.Date(1994, 3, 14, 15, 9, 26, 0, time.Local)
		check(t, os.Mkdir(filepath.Dir(path), 0o700))
		check(t, os.WriteFile(path, []byte("Caf\x82\ntwo"), 0o600))
		check(t, os.Chtimes(path, dated, dated))
		_, err := admin.GrantRights.Call(s.Admin, admin.RightsRequest{Path: "SYS:DATA", Name: "ALICE", Rights: "RF"})
		check(t, err)
		w := s.attach().logIn("ALICE", "WONDER")
		w.call(72, 0, "\x00"+w.call(76, 0, "\x00\x00\x01"+counted("SYS:DATA/MENU.TXT"))[:6]+"\x00\x00\x00\x00\x01\x00")
	})
	const text = "text = '''Café\ntwo'''"
	clean := officeSetup + "[[trustee]]\npath = 'SYS:DATA'\nname = 'ALICE'\nrights = 'RF'\n[[file]]\npath = 'SYS:DATA\\MENU.TXT'\nmodified = 1994-03-14 15:09:26\n" + text + "\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	check(t, err)
	check(t, os.WriteFile(filepath.Join(dir, "menu"), []byte("Caf\x82\ntwo"), 0o600))
	for name, saved := range map[string]string{
		"clean": clean, "UTF-16": utf16,
		"DOS":         "\xEF\xBB\xBF" + strings.ReplaceAll(clean, "\n", "\r\n") + "\r\n\x1a",
		"letter case": strings.NewReplacer("ALICE", "alice", "WONDER", "wonder", "[[user]]", "[[USER]]", "name", "Name", `SYS:DATA\MENU.TXT`, "sys:/data/menu.txt").Replace(clean),
		"hex":         strings.Replace(clean, text, "hex = '43 61 66 82 0a 74776F'", 1),
		"from":        strings.Replace(clean, text, "from = 'menu'", 1),
	} {
		t.Run(name, func(t *testing.T) {
			check(t, os.WriteFile(filepath.Join(dir, "day.toml"), []byte(saved), 0o600))
			play(t, recording, "", Options{}).mustAgree(t)
		})
	}
	for setup, want := range map[string]string{
		"[[user]]\nname = 'A'\npasword = 'B'":                 "line 3 (pasword = 'B'): unknown key user.pasword: use name, password or groups",
		"[[queue]]\nname = 'A'\nfrom = 3":                     "unknown key queue.from: use name, printers, prints or form",
		"users = 1":                                           "unknown key users: use same_numbers",
		"[settings]\nshade = 'A'":                             "use the keys of ncpd.toml",
		"[settings]\ncode_page = 1":                           "line 2",
		"[[file]]\npath = \"SYS:PUBLIC\\A.TXT\"":              `a path as 'SYS:PUBLIC\A.TXT'`,
		"[[file]]\npath = 'SYS:../ncpd.db'":                   "is not in a volume",
		"[[file]]\npath = 'DATA:A'":                           "[[settings.volume]]",
		"[[file]]\npath = 'SYS:A'\nfrom = '../secret'":        "name a file in the setup file's folder",
		"[[file]]\npath = 'SYS:A'\ntext = 'a'\nhex = '00'":    "only one of",
		"[[file]]\npath = 'SYS:A'\nhex = '0'":                 "pairs of hexadecimal digits",
		"[[file]]\npath = 'SYS:A'\n[[file]]\npath = 'sys:/a'": "[[file]] table 2: file SYS:A is listed twice",
		"[[user]]\nname = 'A'\n[[user]]\nname = 'a'":          "listed twice",
		"[[user]]\npassword = 'A'":                            "[[user]] table 1",
		"[[print_server]]\nname = 'PS'\nqueues = ['NOWHERE']": "there is no queue",
		"max_packet = 9000":                                   "give from 576",
		"#" + strings.Repeat("x", 1<<20):                      "larger than 1 MiB",
	} {
		if err := play(t, recording, setup, Options{}).err; err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "setup.toml") {
			t.Errorf("%.60q: got %v, want %q", setup, err, want)
		}
	}
}

func snapshot(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	check(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, _ := os.ReadFile(path) // a folder has none
		files[path] = fmt.Sprint(info.Mode(), info.ModTime(), string(content))
		return nil
	}))
	return files
}

func TestDataFolderIsOnlyCopied(t *testing.T) {
	dir := t.TempDir()
	outside := func(name string) string { return filepath.Join(dir, name) }
	check(t, os.Mkdir(outside("accounts"), 0o700))
	printer, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer printer.Close()
	withVolume := func(c *config.Config) {
		c.Volumes = []config.Volume{{Name: config.VolumeName{Text: "DATA"}, Path: outside("accounts")}}
	}
	record(t, dir, withVolume, func(s *studio) {
		s.furnish()
		s.attach().logIn("SUPERVISOR", "SECRET").call(67, 0, anyPath+counted("SYS:PUBLIC/OLD.TXT"))
	})
	// The recording is of the folder's twin, so the folder stays as it was before that day.
	twin := t.TempDir()
	check(t, os.CopyFS(filepath.Join(twin, "data"), os.DirFS(outside("data"))))
	check(t, os.CopyFS(filepath.Join(twin, "accounts"), os.DirFS(outside("accounts"))))
	recording := record(t, twin, func(c *config.Config) {
		withVolume(c)
		c.Volumes[0].Path = filepath.Join(twin, "accounts")
	}, func(s *studio) {
		w := s.attach().logIn("SUPERVISOR", "SECRET")
		w.call(68, 0, anyPath+counted("SYS:PUBLIC/OLD.TXT"))
		w.call(67, 0, anyPath+counted("DATA:NEW.TXT"))
		w.refused(ncp.ErrBadPath, 67, 0, anyPath+counted("SYS:OUT/NEW.TXT"))
		w.call(23, 51, user("ALICE"))
		w.submit(ncp.AtOnce)
		w.call(20, 0, "")
	})
	record(t, dir, withVolume, func(s *studio) {
		_, err := admin.SetQueue.Call(s.Admin, admin.QueueChange{Queue: "LASER", Output: new("socket://" + printer.Addr().String())})
		check(t, err)
		if err := play(t, recording, "", Options{Data: s.data}).err; err == nil || !strings.Contains(err.Error(), "stop it first") {
			t.Errorf("beside a running server: %v", err)
		}
	})
	_ = os.Symlink(outside("accounts"), outside("data/SYS/OUT")) // Windows may refuse
	settings := fmt.Sprintf("pcap = %q\nncp_ip = [%[2]q]\nstream = [%[2]q]\n[[volume]]\nname = 'DATA'\npath = %q\n", outside("day.pcap"), printer.Addr(), outside("accounts"))
	check(t, os.WriteFile(outside("data/ncpd.toml"), []byte(settings), 0o600))

	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	before := snapshot(t, dir)
	play(t, recording, "", Options{Data: outside("data")}).mustAgree(t) // a link would fail on the printer's port
	if !maps.Equal(before, snapshot(t, dir)) {
		t.Error("the data folder, its capture or its other volume has changed")
	}
	check(t, printer.(*net.TCPListener).SetDeadline(time.Now().Add(50*time.Millisecond)))
	if _, err := printer.Accept(); err == nil {
		t.Error("the printer was called")
	}
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("%v is left behind", left)
	}
	if err := play(t, recording, "", Options{Data: outside("accounts")}).err; err == nil || !strings.Contains(err.Error(), "is no data folder") {
		t.Errorf("on another folder: %v", err)
	}
}

func TestPrintedJobsLeaveTheQueue(t *testing.T) {
	dir := t.TempDir()
	recording := record(t, dir, nil, func(s *studio) {
		s.furnish()
		_, err := admin.SetQueue.Call(s.Admin, admin.QueueChange{Queue: "LASER", Output: new("pdf:" + filepath.Join(dir, "out"))})
		check(t, err)
		w := s.attach().logIn("ALICE", "WONDER")
		job := w.submit(ncp.AtOnce)
		for deadline := time.Now().Add(time.Minute); len(s.Admin.Queues.Queues()[0].Jobs) > 0 && time.Now().Before(deadline); {
			time.Sleep(time.Millisecond)
		}
		w.refused(ncp.ErrNoJob, 23, 122, job)
	})
	play(t, recording, officeSetup+"prints = true", Options{}).mustAgree(t)
	if o := play(t, recording, officeSetup, Options{}); o.Differing != 1 {
		t.Errorf("without a printer: %v", o.differences)
	}
}

func TestEveryTableOfASetupCounts(t *testing.T) {
	recording := record(t, t.TempDir(), nil, func(s *studio) {
		s.furnish()
		_, err := admin.AddGroup.Call(s.Admin, admin.GroupChange{Name: "SALES"})
		check(t, err)
		_, err = admin.SetGroup.Call(s.Admin, admin.GroupChange{Name: "SALES", Join: []string{"ALICE"}})
		check(t, err)
		s.attach().logIn("ALICE", "WONDER").call(23, 67, "\x00\x02"+counted("SALES")+counted("GROUP_MEMBERS")+user("ALICE"))
	})
	const alice = "[[user]]\nname = 'ALICE'\npassword = 'WONDER'\ngroups = ['SALES']\n"
	for name, setup := range map[string]string{
		"two letter cases": "[[group]]\nname = 'SALES'\n" + alice + "[[USER]]\nname = 'BOB'\n",
		"two volumes":      "[[group]]\nname = 'SALES'\n" + alice + "[[settings.volume]]\nname = 'AA'\n[[settings.Volume]]\nname = 'BB'\n[[file]]\npath = 'AA:A'\n",
		"an inline list":   "group = [{name = 'SALES'}]\n" + alice,
		"single brackets":  "[group]\nname = 'SALES'\n" + alice,
	} {
		t.Run(name, func(t *testing.T) { play(t, recording, setup, Options{}).mustAgree(t) })
	}
}

func TestAPrintServerThatExistsGetsItsQueues(t *testing.T) {
	dir := t.TempDir()
	addPrintServer := func(s *studio, queues ...string) {
		s.furnish()
		_, err := admin.AddPrintServer.Call(s.Admin, admin.Account{Name: "PS1", Queues: queues})
		check(t, err)
	}
	record(t, dir, nil, func(s *studio) { addPrintServer(s) })
	recording := record(t, t.TempDir(), nil, func(s *studio) {
		addPrintServer(s, "LASER")
		s.attach().logIn("SUPERVISOR", "SECRET").call(23, 67, "\x00\x03"+counted("LASER")+counted("Q_SERVERS")+"\x00\x07"+counted("PS1"))
	})
	setup := officeSetup + "[[print_server]]\nname = 'PS1'\nqueues = ['LASER']\n"
	play(t, recording, setup, Options{Data: filepath.Join(dir, "data")}).mustAgree(t)
}
