package dosfiles_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"ncpd/internal/dosfiles"
	"ncpd/ipx"
	"ncpd/ncp/client"
	"ncpd/ncp/ncptest"
	"ncpd/nic"
)

// scratch is a folder for what the tests share.
var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "dos"); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	defer os.RemoveAll(scratch)
	m.Run()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func need(t *testing.T, tools ...string) {
	t.Helper()
	for _, tool := range tools {
		if _, err := exec.LookPath(tool); err != nil && os.Getenv("CI") != "" {
			t.Fatal(err)
		} else if err != nil {
			t.Skip(err)
		}
	}
}

var buildOnce = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("make", "-s", "-C", "../../dos", "OUT="+scratch, "WORK="+filepath.Join(scratch, "work"), "programs", "tests").CombinedOutput()
})

// built returns a program as its source makes it. The tests' own are in work/.
func built(t *testing.T, name string) string {
	t.Helper()
	need(t, "make", "bcc", "as86", "ld86", "nasm")
	if out, err := buildOnce(); err != nil {
		t.Fatalf("make: %v\n%s", err, out)
	}
	return read(t, filepath.Join(scratch, name))
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	check(t, err)
	return string(content)
}

func write(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o755))
		check(t, os.WriteFile(path, []byte(content), 0o644))
	}
}

// An office is a server named SRV with ALICE/WONDER and the queue LASER, and a DOSBox hub on loopback.
type office struct {
	*ncptest.Server
	port int
}

func newOffice(t *testing.T, impairment nic.Impairment) office {
	t.Helper()
	hub, err := nic.ListenDOSBox("127.0.0.1:0")
	check(t, err)
	server, err := ncptest.Start(ncptest.Options{Name: "SRV", Links: []ipx.Link{nic.Impair(hub, impairment)}, DOSPrograms: true})
	check(t, err)
	t.Cleanup(func() { check(t, server.Close()) })
	check(t, server.AddUser("ALICE", "WONDER"))
	check(t, server.AddQueue("LASER"))
	check(t, server.AddPrintServer("PS1", "", "LASER"))
	return office{server, hub.Addr().(*net.UDPAddr).Port}
}

func (o office) login(t *testing.T, name client.Name, password string) *client.Conn {
	t.Helper()
	station := client.New(o.Link())
	t.Cleanup(func() { station.Close() })
	conn, err := station.Attach(t.Context(), "SRV")
	check(t, err)
	check(t, conn.Login(t.Context(), name, password))
	return conn
}

// A step is a command, and what it should say and give as its ERRORLEVEL.
// Any run of white space matches any other, and … matches anything.
type step struct {
	command    string
	errorlevel int
	says       string
}

// runDOSBox runs the steps in stock DOSBox, on a drive with the programs and the files,
// and returns what each said. A port of 0 leaves IPX off.
func runDOSBox(t *testing.T, port int, files map[string]string, steps []step) []string {
	t.Helper()
	need(t, "dosbox")
	drive := t.TempDir()
	_, _, err := dosfiles.Copy(drive, false)
	check(t, err)
	write(t, drive, files)
	var batch string
	for i, s := range steps {
		batch += fmt.Sprintf("%s >%d.OUT\r\nSET LEVEL=0\r\nIF ERRORLEVEL 1 SET LEVEL=1\r\nIF ERRORLEVEL 2 SET LEVEL=2\r\nECHO %%LEVEL%% >%[2]d.LVL\r\n", s.command, i)
	}
	settings := "[cpu]\ncycles=50000\n[mixer]\nnosound=true\n[autoexec]\n"
	if port != 0 {
		settings = fmt.Sprintf("[ipx]\nipx=true\n%sipxnet connect 127.0.0.1 %d\n", settings, port)
	}
	write(t, drive, map[string]string{"STEPS.BAT": batch, "dosbox.conf": settings + "mount c .\nc:\ncall STEPS.BAT\nexit\n"})

	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	dosbox := exec.CommandContext(ctx, "dosbox", "-conf", "dosbox.conf")
	dosbox.Dir, dosbox.Env = drive, append(os.Environ(), "SDL_VIDEODRIVER=dummy", "SDL_AUDIODRIVER=dummy", "HOME="+t.TempDir())
	if out, err := dosbox.CombinedOutput(); err != nil {
		t.Errorf("dosbox: %v\n%s", err, out)
	}
	said := make([]string, len(steps))
	for i, s := range steps {
		said[i] = read(t, filepath.Join(drive, fmt.Sprint(i, ".OUT")))
		level := strings.TrimSpace(read(t, filepath.Join(drive, fmt.Sprint(i, ".LVL"))))
		if level != fmt.Sprint(s.errorlevel) || !matches(said[i], s.says) {
			t.Errorf("%s gave ERRORLEVEL %s and said:\n%s\nwant %d and:\n%s", s.command, level, said[i], s.errorlevel, s.says)
		}
	}
	return said
}

func matches(text, pattern string) bool {
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	return regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(squeeze(pattern)), "…", ".*") + "$").MatchString(squeeze(text))
}
