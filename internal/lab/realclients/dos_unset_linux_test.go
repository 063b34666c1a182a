package realclients

import (
	"strings"
	"testing"

	"ncpd/internal/lab/dostest"
	"ncpd/ncp/client"
)

// These tests run the project's own programs from a batch file whose variable %NO% is not set.

func TestOwnOptionsWithoutTheirValues(t *testing.T) {
	forEachShell(t, func(o *office, shell dostest.Shell) {
		o.ncpd("queue", "set", "LASER", "--printers", "0")
		o.addHome()
		lines := []typed{{command: "@F:LOGIN ALICE /P=WONDER >NUL"}, {command: "@MAP H:=SYS:HOME >NUL"}, {command: "@H:"}}
		for _, c := range []struct{ options, shown string }{
			{"NAME=%NO% NB", "TI=0 NB"},
			{"B=%NO% -NB", "TI=0 NB"},
			{"B:%NO% NO BANNER", "TI=0 NB"},
			{"NAME = %NO% NB", "TI=0 NB"},
			{"NAME %NO% NB", "TI=0 NB"},
			{`NAME="%NO%" B=%NO%,NB`, "TI=0 NB"},
			{"NAME=%NO% B=%NO% TI5", "TI=5 B=LST:"},
			{"B=NB", "TI=0 B=NB"},
			{`B= "NB"`, "TI=0 B=NB"},
			{"B= 1994", "TI=0 B=1994"},
			{"B -X-", "TI=0 B=-X-"},
			{"Q= LASER S= SRV TI= 7 F = 0 B= MAY94 NAME BOB", "TI=7 B=MAY94"},
		} {
			lines = append(lines, typed{"CAPTURE " + c.options, 0, "LPT1: is captured …"}, typed{"CAPTURE SH", 0, "… F=0 " + c.shown + " NT …"})
		}
		o.typeLines(dostest.Config{Shell: shell}, append(lines, []typed{
			{"CAPTURE Q=LASER F=%NO% NB", 2, "The option F needs a value…"},
			{"CAPTURE Q=LASER J=%NO% NB", 2, "The option J needs a value…"},
			{"CAPTURE Q=LASER DO:%NO% -NB", 2, "The option DO needs a value…"},
			{"CAPTURE CR=%NO% NA", 2, "The option CR needs a value…"},
			{"CAPTURE Q=%NO% NB", 1, "Server SRV has no print queue NB. …"},
			{"CAPTURE Q=%NO%,NB", 2, "The option Q needs a value…"},
			{"CAPTURE NAME=%NO% QEUE=LASER", 2, "There is no option QEUE. …"},
			{"CAPTURE NAME=%NO% NB STAPLE", 2, "There is no option STAPLE. …"},
			{`NPRINT A.TXT Q="%NO%"`, 2, "The option Q needs a value…"},
			{`NPRINT A.TXT S="%NO%"`, 2, "The option S needs a value…"},
			{`NPRINT A.TXT U="%NO%"`, 2, "The option U needs a value…"},
			{`NPRINT SYS:HOME\%NO%\*.* D`, 2, "A name is missing …"},
			{`CAPTURE CR=SYS:HOME\%NO%\A.TXT`, 2, "A name is missing …"},
			{"NPRINT A.TXT NAME=%NO% NB", 0, "A.TXT is job …"},
			{"QLIST LASER HOLD=%NO% REMOVE=1", 2, "The option HOLD …"},
			{"ENDCAP CL=%NO% ALL", 2, "There is no port ALL. …"},
			{"PSC P=1 MO F=%NO% STAR", 2, "The option F needs a value…"},
			{"LOGIN /NA /S=%NO% ALICE", 2, "The option S needs a value…"},
			{`LOGIN /NA /S "%NO%"`, 2, "The option S needs a value…"},
		}...))
		const banner = 0x80
		job := o.drainOne("LASER", "a")
		if r := job.PrintRecord(); r.Flags&banner != 0 || r.BannerUser != "ALICE" {
			o.Errorf("want ALICE's job with no banner: %+v", r)
		}
		o.holds("HOME", map[string]string{"A.TXT": "a"}, "")
	})
}

func TestOwnProgramsWithoutANameActOnNothing(t *testing.T) {
	forEachShell(t, func(o *office, shell dostest.Shell) {
		o.putNamed("DATA/A.TXT", "DATA/OLD.TXT", "DATA/SUB/B.TXT", "DATA/SUB/OLD.TXT")
		o.ncpd("trustee", "grant", "SYS:DATA", "ALICE", "RF")
		o.login(client.User("ALICE"), "WONDER")
		const quotes, gap = "There is nothing between the quotes…", "A name is missing …"
		o.typeLines(dostest.Config{Shell: shell}, []typed{
			{command: supervisorLogsIn}, {command: "@MAP S:=SYS:DATA >NUL"}, {command: "@S:"},
			{command: "@CASTOFF >NUL"}, // a message on the screen would halt NETX
			{command: "@DEL OLD.TXT"}, {command: `@DEL SUB\OLD.TXT`},
			{`SALVAGE /N="%NO%"`, 2, "The option N needs a value…"},
			{"SALVAGE /AS=%NO% R", 2, "The option AS needs a value…"},
			{`SALVAGE SUB\%NO% /R`, 2, gap},
			{"PURGE %NO%: /ALL", 1, "Cannot use …"},
			{"PURGE %NO%:DATA /ALL", 1, "Cannot use …"},
			{"PURGE %NO%.* /ALL", 0, "Files purged: 0"},
			{`PURGE "%NO%" /ALL`, 2, quotes},
			{`PURGE SYS:DATA\%NO% /ALL`, 2, gap},
			{"PURGE SYS:DATA/%NO%/*.* /ALL", 2, gap},
			{`PURGE %NO%\SYS:DATA`, 2, gap},
			{`PURGE \\SRV\SYS\%NO% /ALL`, 2, gap},
			{`FLAG "%NO%" S`, 2, quotes},
			{`FLAG SUB\%NO% S`, 2, gap},
			{"FLAG %NO% /SUB S", 2, "Name the files first…"},
			{"FLAG %NO% S SUB", 1, "Found no S …"},
			{"FLAGDIR %NO%,P", 2, "Name the directory first…"},
			{`FLAGDIR SUB\%NO% P`, 2, gap},
			{`GRANT W FOR SYS:DATA\%NO% TO ALICE`, 2, gap},
			{`GRANT ALL BUT "%NO%" TO ALICE`, 2, quotes},
			{"GRANT W FOR %NO% TO ALICE", 2, "Say who gets the rights…"},
			{`REVOKE R FOR "%NO%" FROM ALICE`, 2, quotes},
			{`REVOKE R FOR SYS:DATA\%NO% FROM ALICE`, 2, gap},
			{"REVOKE R FROM SRV/%NO%", 1, "…"},
			{`REMOVE ALICE FROM "%NO%"`, 2, quotes},
			{"REMOVE ALICE FROM %NO%,SUB", 2, "A path must follow FROM. …"},
			{`REMOVE ALICE FROM SYS:DATA\%NO%`, 2, gap},
			{"REMOVE %NO% FROM SYS:DATA", 1, "Server SRV has no user or group FROM."},
			{`ALLOW SUB "%NO%"`, 2, quotes},
			{`ALLOW SUB\%NO% R`, 2, gap},
			{`NCOPY SUB\B.TXT "%NO%"`, 2, quotes},
			{`NCOPY SUB\%NO% S:`, 2, gap},
			{`NCOPY A.TXT SUB\%NO%\B.TXT`, 2, gap},
			{`RENDIR SUB\%NO% NEW`, 2, gap},
			{"NDIR /OW NOT EQ %NO% /SUB", 2, "A restriction needs a value…"},
			{"MAP DEL %NO%", 1, "MAP DEL takes one drive…"},
			{"MAP DEL %NO%:", 1, "MAP DEL takes one drive…"},
			{"MAP %NO%:=SYS:PUBLIC", 1, "MAP takes one path…"},
			{`SEND "private" TO SRV/%NO%`, 1, gap},
			{`SEND "private" TO %NO%/EVERYBODY`, 1, gap},
			{`SEND "private" TO %NO%`, 2, "Say who is to get it…"},
			{`LOGOUT "%NO%"`, 2, quotes},

			{`FLAG \\SRV\SYS\DATA /SUB`, 0, "… A.TXT " + plainFlags + " … B.TXT " + plainFlags},
			{"FLAG /SUB", 0, "… A.TXT … B.TXT …"},
			{`FLAGDIR S:\`, 0, "SRV/SYS: …"},
			{`NDIR SUB\`, 0, "… B.TXT …"},
			{"TLIST", 0, "SRV/SYS:DATA User trustees: ALICE [ R F ]"},
		})
		o.holds("DATA", map[string]string{"A.TXT": "DATA/A.TXT", "SUB/": "", "SUB/B.TXT": "DATA/SUB/B.TXT"}, "")
		if left := o.ncpd("salvage", "list", "SYS:"); strings.Count(left, "OLD.TXT") != 2 {
			o.Errorf("want both erased files left:\n%s", left)
		}
	})
}
