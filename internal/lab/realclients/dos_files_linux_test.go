package realclients

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"ncpd/internal/codepage"
	"ncpd/internal/lab/dostest"
	"ncpd/ncp/client"
)

// These tests run the project's own programs for files. Those for rights are in dos_rights_linux_test.go.

// A typed is a command, with the ERRORLEVEL that it should set and all that it should say.
// Any run of white space matches any other, and … matches anything. A command that
// starts with @ is DOS's, or has its own redirection, and is not checked.
type typed struct {
	command    string
	errorlevel int
	says       string
}

const (
	supervisorLogsIn = "@F:LOGIN SUPERVISOR /P=SECRET >NUL"
	aliceLogsIn      = "@LOGIN ALICE /P=WONDER >NUL"
	plainFlags       = "[ Rw - A - - -- - - -- -- -- -- -- ]"
)

func (o *office) bootTyping(cfg dostest.Config, lines []typed) *dostest.Machine {
	cfg.Batch = []string{"@ECHO OFF"}
	for i, line := range lines {
		if line.command[0] == '@' {
			cfg.Batch = append(cfg.Batch, line.command)
			continue
		}
		cfg.Batch = append(cfg.Batch, fmt.Sprintf("ECHO {%d}>COM1", i), line.command+" >COM1",
			"IF ERRORLEVEL 1 ECHO {level}>COM1", "IF ERRORLEVEL 2 ECHO {level}>COM1", "ECHO {end}>COM1")
	}
	return o.boot(cfg)
}

func (o *office) checkTyped(m *dostest.Machine, lines []typed) {
	o.Helper()
	out, err := m.Wait(dostest.BatchEnd, 4*patience)
	o.check(err)
	squeeze := func(s string) string { return strings.ToValidUTF8(strings.Join(strings.Fields(s), " "), "?") }
	for i, line := range lines {
		if line.command[0] == '@' {
			continue
		}
		_, said, _ := strings.Cut(out, fmt.Sprintf("{%d}", i))
		said, _, _ = strings.Cut(said, "{end}")
		level := strings.Count(said, "{level}")
		said = strings.ReplaceAll(said, "{level}", "")
		pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(squeeze(line.says)), "…", ".*") + "$"
		if level != line.errorlevel || !regexp.MustCompile(pattern).MatchString(squeeze(said)) {
			o.Errorf("%s gave ERRORLEVEL %d and said:%s\nwant %d and: %s", line.command, level, said, line.errorlevel, line.says)
		}
	}
}

func (o *office) typeLines(cfg dostest.Config, lines []typed) {
	o.Helper()
	o.checkTyped(o.bootTyping(cfg, lines), lines)
}

func (o *office) putNamed(paths ...string) {
	for _, path := range paths {
		o.put(path, []byte(path), helloTime)
	}
}

// listsAs checks the line that ncpd file list has for a file.
func (o *office) listsAs(path, pattern string) {
	o.Helper()
	if out := o.ncpd("file", "list", path); !regexp.MustCompile(pattern).MatchString(out) {
		o.Errorf("want %s in:\n%s", pattern, out)
	}
}

// holdOpen has another station open a file of SYS for writing, and deny all others.
func (o *office) holdOpen(path string) {
	const openFile, readWriteAlone = 76, 0x0F
	_, err := o.login(client.User("SUPERVISOR"), "SECRET").Call(o.Context(), openFile, 0, fmt.Appendf(nil, "\x00\x06%c%c%s", readWriteAlone, len(path), path))
	o.check(err)
}

func TestOwnFlagAndRendir(t *testing.T) {
	forEachShell(t, func(o *office, shell dostest.Shell) {
		o.putNamed("DATA/A.TXT", "DATA/B.DBF", "DATA/SUB/C.DBF", "DATA/SUB/DEEP/P.EXE", "DATA/SUB/DEEP/NOEXT", "BUSY/OPEN.DBF", "OLD/IN/X.TXT")
		o.ncpd("trustee", "grant", "SYS:DATA", "ALICE", "RF")
		o.ncpd("trustee", "grant", "SYS:OLD", "ALICE", "RF")
		o.holdOpen("SYS:BUSY/OPEN.DBF")
		o.typeLines(dostest.Config{Shell: shell}, []typed{
			{command: supervisorLogsIn}, {command: "@MAP S:=SYS:DATA >NUL"}, {command: `@MAP ROOT R:=SYS:DATA\SUB >NUL`}, {command: "@CD R:DEEP"},
			{"FLAG S:A.TXT", 0, "A.TXT " + plainFlags},
			{"FLAG S:*.* SRW", 0, "….TXT [ Rw S A - - -- - - -- -- -- -- -- ]…"},
			{"FLAG S:a.txt read only, nonshareable +h sy", 0, "A.TXT [ Ro - A - H Sy - - -- -- -- Di Ri ]"},
			{"FLAG SRV/SYS:DATA/A.TXT -RO H", 0, "A.TXT [ Rw - A - - Sy - - -- -- -- -- -- ]"},
			{`FLAG \\SRV\SYS\DATA\A.TXT ALL`, 0, "A.TXT [ Ro S A - H Sy T P Ra Wa Ci Di Ri ]"},
			{"FLAG S:A.TXT N", 0, "A.TXT [ Rw - - - - -- - - -- -- -- -- -- ]"},
			{"FLAG S:*.DBF T SUB", 0, `SRV/SYS:DATA B.DBF [ Rw S A - - -- T …] SRV/SYS:DATA\SUB C.DBF [ Rw - A - - -- T - -- -- -- -- -- ]`},
			{"FLAG R:..", 0, "C.DBF […]"},
			{`FLAG R:\C.*`, 0, "C.DBF […]"},
			{`FLAG R:N*`, 0, "NOEXT " + plainFlags},
			{`FLAG R:*.`, 0, "NOEXT " + plainFlags},
			{`FLAG R:P??.E*`, 0, "P.EXE " + plainFlags},
			{`FLAG S:SUB\DEEP\...\B.DBF`, 0, "B.DBF […]"},
			{"FLAG R:*.* X", 1, "…only an .EXE or .COM file can be execute-only…"},
			{"FLAG R:P.EXE -X", 2, "Execute Only cannot be cleared. …"},
			{"FLAG R:P.EXE - S Execute Only", 2, "Execute Only cannot be cleared. …"},
			{"FLAG R:P.EXE N -ALL", 0, "P.EXE [ Rw - - X …]"},
			{"NCOPY R:P.EXE S:", 1, "…it is execute-only. Files copied: 0"},
			{"FLAG S:*.XYZ S", 1, "Found no *.XYZ in SRV/SYS:DATA."},
			{`FLAG S:NOPE\*.*`, 1, `Cannot use SRV/SYS:DATA\NOPE: there is no such directory, or you may not see it.`},
			{"FLAG NOPE:*.*", 1, "Cannot use SRV/NOPE:: there is no such volume."},
			{"FLAG ANNEX/SYS:*.*", 1, "You are not attached to server ANNEX."},
			{`FLAG C:\*.* S`, 1, `C:\ is on a local drive. …`},
			{"FLAG SYS:BUSY S", 1, `Cannot flag SRV/SYS:BUSY\OPEN.DBF: it is in use.`},
			{"FLAGDIR S:", 0, "SRV/SYS:DATA Normal"},
			{"FLAGDIR S:S* H P R", 0, `SRV/SYS:DATA\SUB Hidden RenameInhibit Purge`},
			{"RENDIR S:SUB TO NEW", 1, "…must not be flagged Rename Inhibit."},
			{"FLAGDIR S:SUB -R", 0, `SRV/SYS:DATA\SUB Hidden Purge`},
			{"FLAGDIR S:A.TXT H", 1, "Found no A.TXT in SRV/SYS:DATA."},
			{"RENDIR S:SUB A.TXT", 1, "…that name is taken."},
			{"RENDIR S:SUB SYS:MOVED", 1, "RENDIR cannot move a directory. …"},
			{"RENDIR S:A.TXT B", 1, "SRV/SYS:DATA has no directory A.TXT."},
			{"RENDIR SYS: B", 1, "SRV/SYS: is a volume, …"},
			{"RENDIR S:SUB TO S:LONGER", 0, "Directory renamed to LONGER."},
			{"MAP R:", 0, `Drive R: = SRV\SYS:DATA\LONGER \DEEP`},
			{command: `@MAP G:=SYS:OLD\IN >NUL`}, {command: "@G:"},
			{"RENDIR .. new", 0, "Directory renamed to NEW."},
			{"FLAG", 0, "X.TXT " + plainFlags},
			{command: "@C:"}, {command: aliceLogsIn},
			{"FLAG SYS:DATA/B.DBF RO", 1, `Cannot flag SRV/SYS:DATA\B.DBF: you need the Modify right.`},
			{"RENDIR SYS:NEW MINE", 1, "Cannot rename SRV/SYS:NEW: you need the Modify right…"},
			{"RIGHTS SYS:NEW", 0, "…[ R F ]…"},
		})
		o.listsAs("SYS:DATA/B.DBF", "shareable.*transactional")
		o.listsAs("SYS:DATA", "LONGER.*hidden.*purge|hidden.*purge.*LONGER")
		o.holds("NEW", map[string]string{"IN/": "", "IN/X.TXT": "OLD/IN/X.TXT"}, "")
	})
}

func TestOwnNcopy(t *testing.T) {
	forEachShell(t, func(o *office, shell dostest.Shell) {
		odd, big := everyByte(20_001), everyByte(9<<20+1)
		o.putNamed("SRC/A.TXT", "SRC/HID.DAT", "SRC/SUB/DEEP/B.TXT", "BUSY/OPEN.DBF", "BUSY/FREE.DBF", "LINK/REAL.TXT", "TIGHT/ODD.BIN", "BACKUP/A.DBF", "BACKUP/B.DBF")
		o.put("SRC/ODD.BIN", odd, helloTime)
		o.put("SRC/EMPTY", nil, helloTime)
		o.put("BIG/BIG.BIN", big, helloTime)
		o.put("BIG/EVEN.BIN", big[:4<<20], helloTime)
		o.put("HUGE.BIN", nil, helloTime)
		o.check(os.Truncate(o.sys("HUGE.BIN"), 3<<30))
		for _, dir := range []string{"SRC/NONE", "HOME", "DROP", "NOERASE"} {
			o.check(os.Mkdir(o.sys(dir), 0o755))
		}
		o.check(os.Symlink("REAL.TXT", o.sys("LINK/SOFT.TXT")))
		o.check(os.Link(o.sys("LINK/REAL.TXT"), o.sys("LINK/HARD.TXT")))
		o.ncpd("file", "flag", "SYS:SRC/A.TXT", "read-only", "shareable", "delete-inhibit")
		o.ncpd("file", "flag", "SYS:SRC/HID.DAT", "hidden", "system")
		for dir, rights := range map[string]string{"SRC": "RF", "DROP": "C", "NOERASE": "RCF"} {
			o.ncpd("trustee", "grant", "SYS:"+dir, "ALICE", rights)
		}
		o.ncpd("quota", "set", "SYS:TIGHT", "12K")
		o.ncpd("quota", "set", "SYS:NOERASE", "12K")
		o.holdOpen("SYS:BUSY/OPEN.DBF")
		const full = "the volume is full, or a limit on space is reached. CHKDIR shows what is left."
		o.typeLines(dostest.Config{Shell: shell}, []typed{
			{command: supervisorLogsIn}, {command: "@MAP S:=SYS:SRC >NUL"}, {command: "@MAP ROOT H:=SYS:HOME >NUL"},
			{"NCOPY S:A.TXT H:", 0, "From SRV/SYS:SRC To SRV/SYS:HOME A.TXT to A.TXT Files copied: 1"},
			{"FLAG H:A.TXT", 0, "A.TXT [ Ro S A - - -- - - -- -- -- Di -- ]"},
			{"NCOPY S:A.TXT H:", 1, `… Cannot replace SRV/SYS:HOME\A.TXT: it is read-only. Files copied: 0`},
			{"NCOPY S:*.TXT TO H:*.BAK /C", 0, "… A.TXT to A.BAK Files copied: 1"},
			{"FLAG H:A.BAK", 0, "A.BAK [ Ro - A - - -- - - -- -- -- -- -- ]"},
			{"NCOPY S:*.* H:ONE.TXT", 1, "Cannot copy both A.TXT and EMPTY to the one file ONE.TXT. …"},
			{"NCOPY S:*.* SYS:WHOLE/COPY /S/E /V", 0, "… Files copied: 5"},
			{"NCOPY S:*.TXT SYS:TEXTS /S", 0, "… Files copied: 2"},
			{`NCOPY S: C:\LOCAL /S /E /I /V`, 0, `… C:\LOCAL\A.TXT has only DOS's attributes. … Files copied: 5`},
			{`NCOPY C:\LOCAL\*.* SYS:BACK/ /S /E`, 0, "… Files copied: 5"},
			{`NCOPY S:ODD.BIN C:\LOCAL\EMPTY /V`, 0, "… Files copied: 1"},
			{`NCOPY SYS:HUGE.BIN C:\LOCAL\EMPTY`, 1, `… Cannot replace C:\LOCAL\EMPTY: the disk is full. Files copied: 0`},
			{`NCOPY S:ODD.BIN SYS:TEXTS\SUB\DEEP\B.TXT`, 0, "… Files copied: 1"},
			{`NCOPY SYS:BIG SYS:BIG2`, 0, "… Files copied: 2"},
			{"NCOPY S:ODD.BIN SYS:SRC", 1, "… a file cannot be copied onto itself. Files copied: 0"},
			{`NCOPY C:\LOCAL\ODD.BIN C:LOCAL\SUB\..`, 1, "… a file cannot be copied onto itself. Files copied: 0"},
			{"NCOPY SYS:LINK/REAL.TXT SYS:LINK/SOFT.TXT", 1, "… Files copied: 0"},
			{"NCOPY SYS:LINK/REAL.TXT SYS:LINK/HARD.TXT", 1, "… Files copied: 0"},
			{command: "@FLAG SYS:LINK S >NUL"},
			{"NCOPY SYS:LINK/SOFT.TXT SYS:LINK/REAL.TXT", 1, "… Files copied: 0"},
			{"NCOPY SYS:LINK/HARD.TXT SYS:LINK/REAL.TXT", 1, "… Files copied: 0"},
			{"NCOPY S:*.* S:SUB /S", 1, "Cannot copy a directory into one that lies below it."},
			{command: `@SUBST E: C:\LOCAL`},
			{`NCOPY C:\LOCAL E:SUB /S`, 1, "Cannot copy a directory into one that lies below it."},
			{command: `@CD E:SUB`},
			{`NCOPY E:DEEP E:\..\AGAIN`, 0, `From C:\LOCAL\SUB\DEEP To C:\LOCAL\AGAIN B.TXT to B.TXT Files copied: 1`},
			{`NCOPY SYS:BACKUP\*.* SYS:BACKUP\*.BAK`, 0, "… Files copied: 2"},
			{"NCOPY S:NOPE.TXT H:", 1, "Found no NOPE.TXT in SRV/SYS:SRC. Files copied: 0"},
			{`NCOPY SYS:BUSY SYS:BUSY2`, 1, `… Cannot read SRV/SYS:BUSY\OPEN.DBF: the file is in use.… Files copied: 1`},
			{`NCOPY S:ODD.BIN SYS:BUSY\OPEN.DBF`, 1, `… in use. Files copied: 0`},
			{"NCOPY S:ODD.BIN SYS:TIGHT", 1, `… Cannot replace SRV/SYS:TIGHT\ODD.BIN: ` + full + " Files copied: 0"},
			{"NCOPY S:ODD.BIN SYS:TIGHT/NEW.BIN", 1, `… Cannot copy to SRV/SYS:TIGHT\NEW.BIN: ` + full + " Files copied: 0"},
			{`NCOPY C:\LOCAL\ODD.BIN SYS:TIGHT\NEW.BIN`, 1, "…" + full + " Files copied: 0"},
			{"SALVAGE SYS:TIGHT /LIST", 0, "Found no erased files in SRV/SYS:TIGHT."},
			{`NCOPY SYS:BUSY\FREE.DBF H: /M`, 0, "… Files copied: 1"},
			{`NCOPY SYS:BUSY\FREE.DBF H: /A`, 0, "Files copied: 0"},
			{command: aliceLogsIn},
			{"NCOPY SYS:SRC/ODD.BIN SYS:DROP", 0, "… Files copied: 1"},
			{"NCOPY SYS:SRC/ODD.BIN SYS:DROP", 1, "… Files copied: 0"},
			{"NCOPY SYS:SRC/ODD.BIN SYS:PUBLIC", 1, `… Cannot create SRV/SYS:PUBLIC\ODD.BIN: you need the Create right. Files copied: 0`},
			{"NCOPY SYS:SRC/ODD.BIN SYS:NOERASE", 1, "… is not a whole copy, and you may not erase it. Files copied: 0"},
			{"NCOPY SYS:SRC/A.TXT SYS:NOERASE", 0, "… lacks some of its attributes: you need the Modify right. … Files copied: 1"},
		})
		source := o.tree("SRC")
		o.holds("WHOLE/COPY", source, "")
		o.holds("BACK", source, "")
		o.holds("BIG2", o.tree("BIG"), "")
		o.holds("TEXTS", map[string]string{"A.TXT": "SRC/A.TXT", "SUB/": "", "SUB/DEEP/": "", "SUB/DEEP/B.TXT": string(odd)}, "")
		o.holds("LINK", map[string]string{"REAL.TXT": "LINK/REAL.TXT", "SOFT.TXT": "LINK/REAL.TXT", "HARD.TXT": "LINK/REAL.TXT"}, "")
		o.holds("TIGHT", map[string]string{"ODD.BIN": "TIGHT/ODD.BIN"}, "")
		o.holds("DROP", map[string]string{"ODD.BIN": string(odd)}, "")
		o.holds("NOERASE", map[string]string{"ODD.BIN": "", "A.TXT": "SRC/A.TXT"}, "")
		o.listsAs("SYS:BACK/HID.DAT", "hidden.*system")
		for _, path := range []string{"WHOLE/COPY/A.TXT", "BACK/ODD.BIN", "BACK/EMPTY", "BIG2/BIG.BIN", "DROP/ODD.BIN"} {
			info, err := os.Stat(o.sys(path))
			if o.check(err); !info.ModTime().Equal(helloTime) {
				o.Errorf("%s is dated %v, want %v", path, info.ModTime(), helloTime)
			}
		}
	})
}

func TestOwnNdirAndSpace(t *testing.T) {
	forEachShell(t, func(o *office, shell dostest.Shell) {
		const many = 4500 // more than NDIR sorts in one pass
		var bySize []string
		for i := range many {
			bySize = append(bySize, fmt.Sprintf("F%d.DAT", i*7919%many))
			o.put("MANY/"+bySize[i], make([]byte, i), helloTime)
		}
		for name, size := range map[string]int64{"TWO.BIN": 3 << 30, "FOUR.BIN": 4<<30 - 1} {
			o.put("HUGE/"+name, nil, helloTime)
			o.check(os.Truncate(o.sys("HUGE/"+name), size))
		}
		o.putNamed("DATA/B.TXT", "DATA/HID.DAT", "DATA/SUB/Quarterly report.text", "T/"+strings.Repeat("D/", 120)+"END")
		o.put("DATA/A.TXT", make([]byte, 5000), time.Date(2031, time.December, 25, 0, 5, 0, 0, time.Local))
		o.ncpd("file", "flag", "SYS:DATA/HID.DAT", "hidden", "--owner", "ALICE")
		o.ncpd("trustee", "grant", "SYS:DATA", "ALICE", "RF")
		o.ncpd("quota", "set", "SYS:DATA", "1M")
		o.ncpd("quota", "set", "SYS:", "400K", "--user", "ALICE")
		const heading = "SRV/SYS:DATA Files: Size Last Updated Flags Owner "
		o.typeLines(dostest.Config{Shell: shell}, []typed{
			{command: supervisorLogsIn}, {command: "@MAP S:=SYS:DATA >NUL"}, {command: "@S:"},
			{"NDIR", 0, heading + `
				A.TXT 5,000 12-25-31 12:05a [Rw-A----------------] SUPERVISOR
				B.TXT 10 3-14-94 3:09p [Rw-A----------------] SUPERVISOR
				HID.DAT 12 3-14-94 3:09p [Rw-A-H--------------] ALICE
				Directories: Inherited Effective Created Owner
				SUB [SRWCEMFA] [SRWCEMFA] … SUPERVISOR
				5,022 bytes in 3 files, 4 blocks`},
			{"NDIR /FO /REV SORT SI", 0, heading + "A.TXT … HID.DAT … B.TXT … 3 files, 4 blocks"},
			{"NDIR *.* /OW EQ alice", 0, heading + "HID.DAT … 1 files, 1 blocks"},
			{"NDIR /NOT H FO /UP BEF 1/1/95", 0, heading + "B.TXT … 1 files, 1 blocks"},
			{"NDIR /UP EQ 12-25-2031 /SI GR 4,999", 0, heading + "A.TXT … 1 files, 2 blocks"},
			{`NDIR *.* /OW LE " " /SUB`, 1, "Found no *.* in SRV/SYS:DATA."},
			{"NDIR B.TXT /DATES", 0, "… B.TXT 3-14-94 3:09p 3-14-94 3-14-94 3:09p 10 bytes …"},
			{"NDIR A.TXT,B.TXT", 0, "… 5,010 bytes in 2 files, 3 blocks in all"},
			{"NDIR *.TEX /SUB /LONG", 0, `SRV/SYS:DATA\SUB … Quarterly report.text 30 bytes …`},
			{"NDIR SYS:HUGE /SORT SI", 0, "… TWO.BIN 3,221,225,472 … FOUR.BIN 4,294,967,295 … 7,516,192,767 bytes in 2 files, 1,835,008 blocks"},
			{"NDIR SYS:T/END /SUB", 0, `SRV/SYS:T` + strings.Repeat(`\D`, 120) + " … END 245 …"},
			{`NDIR C:\AUTOEXEC.BAT`, 0, `C:\ … AUTOEXEC.BAT … bytes in 1 files`},
			{command: `@NDIR SYS:MANY /SORT SI >S:\MANY.OUT`},
			{"CHKDIR", 0, "… SRV/SYS:DATA Maximum In Use Available … Volume size 1,024 K 20 K 1,004 K This directory"},
			{"CHKDIR SYS:HUGE", 0, "… K 7,340,032 K … K This directory"},
			{"CHKDIR A.TXT", 1, "SRV/SYS:DATA has no directory A.TXT."},
			{"CHKVOL", 0, "Statistics for volume SRV/SYS: Total volume space: … Space available to SUPERVISOR: … K Bytes"},
			{"CHKVOL */S?S* srv/sys: S:", 0, "Statistics for volume SRV/SYS: … SRV/SYS: … SRV/SYS: …"},
			{"CHKVOL NOPE", 1, "Found no volume NOPE. …"},
			{command: "@C:"}, {command: aliceLogsIn},
			{"CHKVOL SYS:", 0, "… Space available to ALICE: 396 K Bytes"},
			{"NDIR SYS:DATA/A.TXT /RIGHTS", 0, "… A.TXT [Rw-A----------------] [SRWCEMFA] [ R F ] SUPERVISOR …"},
			{"NDIR SYS:MANY", 1, "Found no MANY in SRV/SYS:."},
		})
		listing := string(o.read(o.sys("MANY.OUT")))
		if got := regexp.MustCompile(`F\d+\.DAT`).FindAllString(listing, -1); !slices.Equal(got, bySize) {
			o.Errorf("NDIR listed %d of %d files, or in another order", len(got), many)
		}
		o.shows(listing[max(len(listing)-100, 0):], "10,122,750 bytes in 4,500 files")
	})
}

func TestOwnSalvageAndPurge(t *testing.T) {
	forEachShell(t, func(o *office, shell dostest.Shell) {
		o.putNamed("DATA/A.TXT", "DATA/B.TXT", "DATA/C.DBF", "DATA/SUB/D.TXT", "DATA/SUB/E.DBF", "GONE/G.TXT")
		o.ncpd("trustee", "grant", "SYS:DATA", "ALICE", "RF")
		o.typeLines(dostest.Config{Shell: shell, Files: map[string][]byte{"ANSWERS": []byte("1\r\nfirst.txt\r\n\r\n")}}, []typed{
			{command: supervisorLogsIn}, {command: "@MAP S:=SYS:DATA >NUL"}, {command: "@S:"},
			{"SALVAGE", 0, "Found no erased files in SRV/SYS:DATA."},
			{"PURGE", 0, "Files purged: 0"},
			{command: "@DEL A.TXT"}, {command: "@ECHO second>A.TXT"}, {command: "@DEL A.TXT"}, {command: "@DEL B.TXT"}, {command: "@DEL C.DBF"},
			{command: `@DEL SUB\D.TXT`}, {command: `@DEL SUB\E.DBF`}, {command: `@DEL \GONE\G.TXT`},
			{command: "@MAP G:=SYS:GONE >NUL"}, {command: `@RD \GONE`},
			{"PURGE G: /ALL", 1, "Cannot use SRV/SYS:GONE: there is no such directory…"},
			{`NCOPY C:\ANSWERS G:`, 1, "Cannot use SRV/SYS:GONE: there is no such directory…"},
			{"SALVAGE *.TXT /L", 0, "… By 2 A.TXT 8 … SUPERVISOR 1 A.TXT 10 … SUPERVISOR 3 B.TXT 10 … SUPERVISOR"},
			{"SALVAGE a.txt /RECOVER", 0, "A.TXT is recovered as A.TXT."},
			{"SALVAGE A.TXT /R", 1, "Cannot recover A.TXT in SRV/SYS:DATA: that name is taken. Add /AS=name."},
			{`SALVAGE <C:\ANSWERS`, 0, "… That name is taken. … A.TXT is recovered as FIRST.TXT. …"},
			{"SALVAGE /N=3 /AS=*.OLD", 0, "B.TXT is recovered as B.OLD."},
			{"SALVAGE /N=3", 1, "No erased file in the list has the number 3."},
			{"SALVAGE NOPE.TXT /R", 1, "Found no erased NOPE.TXT in SRV/SYS:DATA."},
			{"SALVAGE SYS:DELETED.SAV /L", 0, "… 7 G.TXT 10 …"},
			{command: "@C:"}, {command: aliceLogsIn},
			{"PURGE SYS:DATA", 1, "Cannot purge C.DBF in SRV/SYS:DATA: you need the Erase right. Files purged: 0"},
			{"SALVAGE SYS:DATA /R", 1, "… you need the Read, File Scan and Create rights."},
			{command: supervisorLogsIn},
			{"PURGE SYS:DATA/*OLD.* /ALL", 2, "Nothing can follow a * …"},
			{"PURGE SYS:DATA/*.DBF/ALL", 0, `SRV/SYS:DATA C.DBF SRV/SYS:DATA\SUB E.DBF Files purged: 2`},
			{"PURGE SYS:G.* /A", 0, `SRV/SYS:DELETED.SAV G.TXT Files purged: 1`},
		})
		o.holds("DATA", map[string]string{"A.TXT": "second\r\n", "FIRST.TXT": "DATA/A.TXT", "B.OLD": "DATA/B.TXT", "SUB/": ""}, "")
		if left := o.ncpd("salvage", "list", "SYS:"); !strings.Contains(left, "D.TXT") || strings.Count(left, "SYS:") != 1 {
			o.Errorf("want only D.TXT left:\n%s", left)
		}
	})
}

func TestOwnFileProgramsWithDoubleByteNames(t *testing.T) {
	const page codepage.Page = 932
	for _, shell := range []dostest.Shell{dostest.NETX, dostest.VLM} {
		t.Run(string(shell), func(t *testing.T) {
			inOfficeWith(t, "code_page = 932\n", 1, func(o *office) {
				for _, name := range hardNames[page] {
					o.putNamed("表/" + name + "/" + name + ".TXT")
				}
				o.putNamed("表/ヂ.TXT", "表/ア.TXT", "表/ｪｮｿ.TXT")
				lines := []typed{
					{command: supervisorLogsIn},
					{"NCOPY SYS:表 SYS:ソ /S", 0, "… Files copied: 17"},
					{`NDIR SYS:表\ｪ*.* /FO`, 0, "… in 1 files, 1 blocks"},
					{`FLAG SYS:表\ヂ.TXT S`, 0, "… [ Rw S A …"},
					{`GRANT R FOR SYS:表\ソ TO ALICE`, 0, "… [ R ]."},
					{"RENDIR SYS:ソ ｪ表", 0, "Directory renamed to …"},
				}
				for i := range lines {
					lines[i].command = page.EncodeAny(lines[i].command)
				}
				o.typeLines(dostest.Config{Shell: shell, Files: o.assemble("asian", "ASIAN", "-DLEADS=0xFCE09F81"), Early: []string{"ASIAN"}}, lines)
				o.holds("ｪ表", o.tree("表"), "")
				o.listsAs("SYS:表/ヂ.TXT", "shareable")
				o.shows(o.ncpd("trustee", "list", "--for", "ALICE"), `表\ソ`)
			})
		})
	}
}

func TestOwnNdirPausesOnTheScreen(t *testing.T) {
	inOffice(t, 1, func(o *office) {
		m := o.boot(dostest.Config{Shell: dostest.NETX, Batch: []string{supervisorLogsIn, "NDIR SYS:PUBLIC"}})
		var screen string
		o.await("NDIR to pause", func() bool {
			var err error
			screen, err = m.Screen()
			o.check(err)
			return strings.Contains(screen, "Press a key for more")
		})
		o.shows(screen, "Files: Size Last Updated", "ALLOW.COM")
	})
}
