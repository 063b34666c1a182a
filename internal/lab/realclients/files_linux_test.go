package realclients

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ncpd/internal/lab/dostest"
)

// withVolumes runs test in an office that also has the volumes DATA and, read-only,
// DISC. Their folders lie side by side in volumes.
func withVolumes(t *testing.T, machines int, test func(o *office, volumes string)) {
	volumes := t.TempDir()
	for _, name := range []string{"DATA", "DISC"} {
		if err := os.Mkdir(filepath.Join(volumes, name), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	settings := fmt.Sprintf("volume = [{name = 'DATA', path = '%s/DATA'}, {name = 'DISC', path = '%[1]s/DISC', read_only = true}]\n", volumes)
	inOfficeWith(t, settings, machines, func(o *office) { test(o, volumes) })
}

func forEachShellWithVolumes(t *testing.T, test func(o *office, shell dostest.Shell, data, disc string)) {
	for _, shell := range []dostest.Shell{dostest.NETX, dostest.VLM} {
		t.Run(string(shell), func(t *testing.T) {
			withVolumes(t, 1, func(o *office, volumes string) {
				// The office's paths start in SYS.
				fromSYS, err := filepath.Rel(o.sys(""), volumes)
				o.check(err)
				test(o, shell, fromSYS+"/DATA", fromSYS+"/DISC")
			})
		})
	}
}

func mapVolume(shell dostest.Shell, drive, volume string) string {
	if shell == dostest.VLM {
		return `NET MAP ` + drive + `=\\SRV\` + volume + " >COM1"
	}
	return "NET MAP " + drive + "=" + volume + ": >COM1"
}

func (o *office) holds(dir string, want map[string]string, out string) {
	o.Helper()
	got := o.tree(dir)
	maps.DeleteFunc(got, func(name, _ string) bool { return strings.HasPrefix(name, ".ncpd-erased/") })
	if !maps.Equal(got, want) {
		o.Errorf("%s holds %.40q, want %.40q\n%s", dir, got, want, out)
	}
}

func TestTreeComesBackEqual(t *testing.T) {
	forEachShellWithVolumes(t, func(o *office, shell dostest.Shell, data, disc string) {
		years := map[string]int{
			"EMPTY": 1980, "A/LEDGER.DBF": 1999, "A/B/C/D/DEEP.TXT": 2000, "A/B/$~!#(&).-_'": 2038, "MÜLLER.ÄÖ": 2039, "A/Y2079.TXT": 2079, "A/Y2080": 2080,
		}
		for i := range 40 {
			years[fmt.Sprintf("MANY/F%d.NTX", i)] = 1990 + i
		}
		dated := func(name string) time.Time {
			return time.Date(years[name], time.December, 31, 23, 59, 58, 0, time.Local)
		}
		for name, year := range years {
			o.put(disc+"/"+name, everyByte((year-1980)*777), dated(name))
		}
		o.check(os.MkdirAll(o.sys(disc+"/A/NOTHING/INSIDE"), 0o755))
		o.ncpd("trustee", "grant", "disc:", "everyone", "ALL")
		o.ncpd("trustee", "grant", "data:", "alice", "RWCEMF")
		m := o.boot(dostest.Config{Shell: shell, Batch: []string{
			"NET LOGIN ALICE WONDER >COM1",
			mapVolume(shell, "G:", "DATA"),
			mapVolume(shell, "H:", "DISC"),
			`XCOPY H:\ C:\FIRST\ /S /E >NUL`,
			`XCOPY C:\FIRST G:\UP\ /S /E >NUL`,
			`XCOPY G:\UP C:\BACK\ /S /E >NUL`,
			`XCOPY C:\BACK G:\AGAIN\ /S /E >COM1`,
			`FC /B C:\FIRST\A\LEDGER.DBF C:\BACK\A\LEDGER.DBF >COM1`,
			`DIR C:\BACK\A >COM1`,
		}})
		out := o.wait(m, dostest.BatchEnd)
		o.shows(out, fmt.Sprint(len(years), " File(s) copied"), "no differences", "Y2079 TXT 76,923 12-31-79 11:59p")
		for _, copied := range []string{data + "/UP", data + "/AGAIN"} {
			o.holds(copied, o.tree(disc), out)
			for name := range years {
				info, err := os.Stat(o.sys(copied + "/" + name))
				o.check(err)
				if !info.ModTime().Equal(dated(name)) {
					o.Errorf("%s/%s is of %v, want %v", copied, name, info.ModTime(), dated(name))
				}
			}
		}
		if masks := o.ncpd("trustee", "list", "data:"); strings.Contains(masks, "mask") {
			o.Errorf("the shell's new directories have masks:\n%s", masks)
		}
	})
}

func TestUserWithTrusteeRights(t *testing.T) {
	forEachShellWithVolumes(t, func(o *office, shell dostest.Shell, data, disc string) {
		for _, name := range []string{"WORK/PAY/WAGES", "READ/NOTE.TXT", "DROP/OTHERS.TXT", "SECRET/PLAN", "WAY/HIDDEN", "WAY/END/GOAL"} {
			o.put(data+"/"+name, []byte(hello), helloTime)
		}
		o.put(disc+"/OLD.TXT", []byte(hello), helloTime)
		for _, command := range []string{
			"grant data:work alice RWCEMF", "mask data:work/pay N", "grant data:read everyone RF", "grant data:drop everyone C",
			"grant data:way/end/goal alice RF", "grant disc: alice S",
		} {
			o.ncpd(append([]string{"trustee"}, strings.Fields(command)...)...)
		}
		want := o.tree(data)
		m := o.boot(dostest.Config{Shell: shell, Files: map[string][]byte{"MINE.TXT": []byte("mine")}, Batch: []string{
			"NET LOGIN ALICE WONDER >COM1",
			mapVolume(shell, "G:", "DATA"),
			mapVolume(shell, "H:", "DISC"),
			"ECHO [>COM1", `DIR G:\ /S /B /ON >COM1`, "ECHO ]>COM1",
			`COPY MINE.TXT G:\DROP >COM1`,
			`COPY MINE.TXT G:\DROP\OTHERS.TXT >COM1`,
			`COPY G:\DROP\OTHERS.TXT G:\WORK >COM1`,
			`COPY G:\SECRET\PLAN G:\WORK >COM1`,
			`COPY MINE.TXT G:\READ >COM1`,
			`DEL G:\READ\NOTE.TXT`,
			`COPY MINE.TXT H:\ >COM1`, `DEL H:\OLD.TXT`, `MD H:\NEW`, `REN H:\OLD.TXT NEW.TXT`,
			"G:", `MD WORK\SUB`, `MD WORK\GONE`, `RD WORK\GONE`, `CD WORK\SUB`,
			`COPY H:\OLD.TXT A1.TXT >COM1`,
			`COPY \READ\NOTE.TXT A2.TXT >COM1`,
			`COPY \WAY\END\GOAL B1.TXT >COM1`,
			"REN A?.TXT C?.*",
			"REN *.TXT *.DOC",
			"ATTRIB +R +H -A C1.DOC",
			"ATTRIB >COM1",
			"DEL C?.DOC",
		}})
		out := o.wait(m, dostest.BatchEnd)
		o.shows(out, `[ G:\DROP G:\READ G:\WAY G:\WORK G:\READ\NOTE.TXT G:\WAY\END G:\WAY\END\GOAL ]`, `HR G:\WORK\SUB\C1.DOC`, `A G:\WORK\SUB\C2.DOC`)
		maps.Copy(want, map[string]string{"DROP/MINE.TXT": "mine", "WORK/SUB/": "", "WORK/SUB/B1.DOC": hello, "WORK/SUB/C1.DOC": hello})
		o.holds(data, want, out)
		o.holds(disc, map[string]string{"OLD.TXT": hello}, out)
	})
}

func TestNcpfsTrustees(t *testing.T) {
	withVolumes(t, 0, func(o *office, _ string) {
		alice := []string{"-o", "ALICE", "-t", "1"}
		grant := func(login []string, rights, path string) string {
			return o.output(o.ncpfs("nwgrant", login, append(alice, "-r", rights, path)...))
		}
		o.shows(grant(asAlice, "[RWF]", "SYS:PUBLIC"), "Could not add trustee rights")
		o.Log(grant(asSupervisor, "[RWF]", "SYS:PUBLIC/HELLO.TXT"), grant(asSupervisor, "[SC]", "DATA:"))
		o.shows(o.ncpd("trustee", "list", "--for", "alice"), `SYS:PUBLIC\HELLO.TXT ALICE user [RWF]`, "DATA: ALICE user [SC]")
		o.shows(o.output(o.ncpfs("nwtrustee", asAlice, "-t", "1", "-o", "ALICE", "-L", "SYS", "-v")), "SYS:PUBLIC/HELLO.TXT [ R W O F ]")
		o.Log(o.output(o.ncpfs("nwrevoke", asSupervisor, append(alice, "SYS:PUBLIC/HELLO.TXT")...)))
		if left := o.ncpd("trustee", "list", "sys:public"); strings.Contains(left, "ALICE") {
			o.Errorf("after nwrevoke:\n%s", left)
		}
		o.shows(o.output(o.ncpfs("nwvolinfo", asAlice, "-v", "DISC")), "Free : 0")
	})
}
