package main

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"ncpd/internal/operate/admin"
)

// withLedger makes SYS:DATA/ledger.dbf, which ALICE may read, and returns its path on the host.
func (s *site) withLedger() string {
	s.run("user add ALICE --password WONDER")
	path := filepath.Join(s.dir, "SYS", "DATA", "ledger.dbf")
	check(s.T, os.Mkdir(filepath.Dir(path), 0o755))
	check(s.T, os.WriteFile(path, []byte("old"), 0o644))
	s.run("trustee grant SYS:DATA ALICE RF")
	return path
}

func (s *site) holds(path, want string) {
	s.Helper()
	if got, err := os.ReadFile(path); string(got) != want {
		s.Errorf("%s has %q, %v; want %q", path, got, err, want)
	}
}

func TestFilesComeBackToARunningServer(t *testing.T) {
	s, archive := newSite(t), filepath.Join(t.TempDir(), "b.tar.gz")
	ledger := s.withLedger()
	s.serve()
	s.run("file flag SYS:DATA/*.DBF shareable T --owner alice")
	s.says("No backup", "status")
	s.run("backup", archive)
	s.says("The last backup is of", "status")
	s.says(`SYS:DATA\ledger.dbf`, "restore --list", archive)

	check(t, os.WriteFile(ledger, []byte("newer"), 0o644))
	s.fails("--replace", "restore --only SYS:DATA/LEDGER.DBF", archive)
	s.fails("SYS:NONE", "restore --only SYS:NONE", archive)
	s.run("restore --replace --only", `sys:data\ledger.dbf`, archive)
	s.holds(ledger, "old")
	s.fails("exists", "salvage recover SYS:DATA/LEDGER.DBF")
	s.run("salvage recover SYS:DATA/LEDGER.DBF --to SYS:PUBLIC/NEWER.DBF")
	s.holds(filepath.Join(s.dir, "SYS", "PUBLIC", "NEWER.DBF"), "newer")
	s.says("No erased files", "salvage list")

	check(t, os.RemoveAll(filepath.Dir(ledger)))
	s.run("restore --only SYS:DATA", archive)
	s.holds(ledger, "old")
	s.says("ALICE", "trustee list SYS:DATA")
	if files := decoded[[]admin.FileInfo](s, "file list SYS:DATA"); len(files) != 1 || files[0].Owner != "ALICE" {
		t.Errorf("got %+v", files)
	}
	s.says("shareable transactional", "file list SYS:DATA")

	s.run("file flag SYS:DATA/LEDGER.DBF hidden")
	s.run("restore --replace --only SYS:DATA", archive)
	s.says("hidden", "file list SYS:DATA")
	s.run("file flag SYS:DATA purge")
	s.fails("would not be kept", "restore --replace --only SYS:DATA", archive)
	s.fails("--all", "salvage purge")
	s.says("files: 1", "salvage purge --all")
}

func TestQuotaCommands(t *testing.T) {
	s := newSite(t)
	s.withLedger()
	s.run("quota set SYS:DATA 1.5m")
	s.run("quota set SYS: 20K --user alice")
	s.fails("no size", "quota set SYS:DATA 20")
	got := decoded[[]admin.QuotaInfo](s, "quota list")
	if len(got) != 2 || got[0].Limit != 20<<10 || got[1].Limit != 3<<19 || got[1].Used != 4096 {
		t.Errorf("got %+v", got)
	}
	s.run("quota remove SYS:DATA")
	s.run("user remove ALICE")
	s.says("No limits", "quota list")
}

func TestAScheduledBackupIsMadeUpFor(t *testing.T) {
	s, folder := newSite(t), filepath.Join(t.TempDir(), "disk")
	s.withLedger()
	check(t, os.WriteFile(filepath.Join(s.dir, "ncpd.toml"), []byte("[backup]\nfolder = '"+folder+"'\n"), 0o600))
	s.serve()
	s.comesToSay("mount its disk", "status")
	check(t, s.stop(os.Interrupt))
	check(t, os.Mkdir(folder, 0o700))
	s.serve()
	s.comesToSay("The last backup is of", "status")
	made, _ := filepath.Glob(filepath.Join(folder, "*"))
	s.says("ledger.dbf", "restore --list", made...)
}

func TestFilesComeBackUnderTheirLongNames(t *testing.T) {
	s, archive := newSite(t), filepath.Join(t.TempDir(), "b.tar.gz")
	s.withLedger()
	onHost := func(path string) string { return filepath.Join(s.dir, "SYS", "Old books", path) }
	write := func(content string) {
		for _, path := range []string{"Payroll/Price list.text", "payroll/Price list.text"} {
			check(t, os.MkdirAll(filepath.Dir(onHost(path)), 0o755))
			check(t, os.WriteFile(onHost(path), []byte(content+path[:1]), 0o644))
		}
	}
	write("old ")
	s.run("backup", archive)
	write("new ")

	s.fails(`["Payroll" "payroll"]`, "restore --replace --only", "SYS:Old books/PAYROLL", archive)
	s.run("restore --replace --only", "SYS:OLD BOOKS/payroll", archive)
	s.holds(onHost("payroll/Price list.text"), "old p")
	s.holds(onHost("Payroll/Price list.text"), "new P")

	const erased = `SYS:Old books\payroll\Price list.text`
	s.says(erased, "salvage list")
	s.fails(erased+" exists", "salvage recover", erased)
	s.fails("will not do as a name", "salvage recover", erased, "--to", "SYS:Old books/Why?")
	s.fails("make it first", "salvage recover", erased, "--to", "SYS:NONE/A.TXT")
	s.says(`SYS:Old books\Prices in €.text`, "salvage recover", erased, "--to", "SYS:Old books/Prices in €.text")
	s.holds(onHost("Prices in €.text"), "new p")
}

func TestABlankAtAPathsEndIsPartOfTheName(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("no name ends in a blank there")
	}
	s, archive := newSite(t), filepath.Join(t.TempDir(), "b.tar.gz")
	twin := s.withLedger()
	blank := twin + " "
	s.says("ledger.dbf", "file list", "SYS:DATA/ledger.dbf \r")
	check(t, os.WriteFile(blank, []byte("blank"), 0o644))

	s.run("file flag", "SYS:DATA/ledger.dbf ", "hidden")
	for _, f := range decoded[[]admin.FileInfo](s, "file list SYS:DATA") {
		if slices.Contains(f.Attributes, "hidden") != strings.HasSuffix(f.Path, " ") {
			t.Errorf("%q has the attributes %v", f.Path, f.Attributes)
		}
	}

	s.run("backup", archive)
	check(t, os.WriteFile(twin, []byte("newer"), 0o644))
	check(t, os.Remove(blank))
	s.run("restore --replace --only", " SYS:DATA/ledger.dbf \r", archive)
	s.holds(twin, "newer")
	s.holds(blank, "blank")
}

func TestAFilterOfZeroDoesNotPickEveryErasedFile(t *testing.T) {
	s, archive := newSite(t), filepath.Join(t.TempDir(), "b.tar.gz")
	s.withLedger()
	s.run("backup", archive)
	s.run("restore --replace --only SYS:DATA", archive)
	s.fails("no erased file has the number 0", "salvage purge SYS:DATA --number 0")
	s.fails("--within", "salvage purge SYS:DATA --within 0h")
	s.says("ledger.dbf", "salvage list")
}
