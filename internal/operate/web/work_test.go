package web_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ncpd/internal/operate/admin"
	"ncpd/ncp"
	"ncpd/ncp/client"
	"ncpd/qms"
)

func TestUploadAndView(t *testing.T) {
	o := newOffice(t)
	g := o.as("ALICE")
	large := strings.Repeat("a line\x00\xff\n", 20_000)
	for i, file := range []struct{ name, saved, want string }{
		{"a.prn", "raw\n\x82", "raw\n\x82"},
		{"large.prn", large, large},
		{"café ✓.TXT", "\uFEFFcafé\nb\r\nc\x1a", "caf\x82\r\nb\r\nc\r\n"},
		{"utf16.txt", "\xff\xfe\xe9\x00\n\x00", "\x82\r\n"},
	} {
		id := qms.JobID(i + 1)
		g.upload("LASER", file.name, file.saved).has(200, "is queued as job", "ALICE")
		for _, state := range []string{"waiting", "in the history"} {
			if got := g.get("/job/bytes?id=", id).has(200).body; got != file.want {
				t.Errorf("%s, %s, is %.50q", file.name, state, got)
			}
			g.post("/", "remove", "job", id)
		}
	}
	g.get("/job?id=3").has(200, "café ✓.TXT", "café\nb\nc")
	g.get("/job?id=2").has(200, "only the start", "␀")
	if r := g.get("/job/pdf?id=3").has(200, "%PDF-"); r.Header.Get("Content-Type") != "application/pdf" {
		t.Errorf("the PDF is sent with %v", r.Header)
	}
	g.get("/job?id=99").has(404, "No job has the ID 99")
	g.upload("LASER", "empty.prn", "").has(422, "empty")
	g.upload("LASER", "a.txt", "ok\n✓").has(422, "Line 2", "has no")
	g.post("/", "print", "queue", "LASER").has(422, "No file arrived")
	g.post("/", "hold", "job", strings.Repeat("1", 1<<20)).has(413)

	cut := "--b\r\nContent-Disposition: form-data; name=do\r\n\r\nprint\r\n--b\r\nContent-Disposition: form-data; name=queue\r\n\r\nLASER\r\n" +
		"--b\r\nContent-Disposition: form-data; name=page\r\n\r\n1\r\n" +
		"--b\r\nContent-Disposition: form-data; name=token\r\n\r\n" + g.token + "\r\n--b\r\nContent-Disposition: form-data; name=file; filename=a.prn\r\n\r\n" + large
	g.send("POST", "/", strings.NewReader(cut), "Content-Type", "multipart/form-data; boundary=b").has(422)
	if jobs := act(o, admin.ListJobs, ""); len(jobs) != 0 {
		t.Errorf("failed uploads left %+v", jobs)
	}
}

func TestAStaleAccountPageUndoesNothing(t *testing.T) {
	o := newOffice(t)
	g := o.as("SUPERVISOR")
	const bob = "/user?name=BOB"
	save := func(page reply) reply {
		return g.post(bob, "set-user", "version", page.value("version"), "hours", page.value("hours"), "full-name", "Bob Brown")
	}
	stale := g.get(bob)
	act(o, admin.SetUser, admin.UserChange{Name: "BOB", Disabled: new(true)})
	refusal := save(stale).has(422, "Somebody has changed", "Bob Brown")
	save(refusal).has(422, "Somebody has changed")
	if u := act(o, admin.ShowUser, "BOB"); !u.Disabled || u.FullName == "Bob Brown" {
		t.Errorf("the account is %+v", u)
	}
	act(o, admin.SetUser, admin.UserChange{Name: "BOB", Disabled: new(false)})
	fresh := g.get(bob)
	o.station("BOB") // a login is no change
	save(fresh).has(200, "saved")
}

func TestAccountsAndTrustees(t *testing.T) {
	o := newOffice(t)
	g := o.as("SUPERVISOR")
	g.post("/groups", "add-group", "name", "sales", "members", "alice, bob").has(200, "Group SALES is added")
	g.post("/users", "add-user", "name", "carol", "full-name", "Carol Cole", "password", "hunter2", "again", "hunter3").has(422, "differ", "Carol Cole").lacks("hunter")
	page := g.post("/users", "add-user", "name", "carol", "groups", "SALES", "password", "pw-carol", "again", "pw-carol").has(200, "User CAROL is added")
	o.station("CAROL")
	const carol = "/user?name=CAROL"
	account := []any{"version", page.value("version"), "hours", page.value("hours"), "grace-logins", page.value("grace-logins"), "full-name", "Carol Cole", "equal-to", "BOB", "console-operator", "on"}
	g.post(carol, "set-user", append(account, "expires", "soon")...).has(422, "is no date", `value="soon"`, "Carol Cole")
	g.post(carol, "set-user", append(account, "max-connections", "2")...).has(200, "saved")
	if u := act(o, admin.ShowUser, "CAROL"); u.FullName != "Carol Cole" || !u.ConsoleOperator || u.MaxConnections != 2 || !slices.Equal(u.EqualTo, []string{"BOB"}) {
		t.Errorf("the account is %+v", u)
	}
	g.submit(g.get(carol), "set-user", "password", "next", "again", "next").has(200)
	o.stranger().signIn("CAROL", "next").has(200, "Sign out")
	g.post("/group?name=SALES", "leave", "group", "SALES", "users", "BOB").has(200, "Taken out of SALES: BOB").lacks("name=BOB")
	g.post("/user?name=OLGA", "join", "group", "SALES", "users", "OLGA").has(200, "/group?name=SALES")
	g.post("/group?name=SALES", "set-group", "version", g.get("/group?name=SALES").value("version"), "full-name", "The shop").has(200, "The shop")
	g.post("/queue?id=PLOTTER", "add-member", "role", "operator", "name", "SALES").has(200, "Remove SALES as operator")

	g.post("/files/rights?path=SYS:PUBLIC", "grant", "name", "SALES", "right", "RWF").has(200, "[RWF]")
	g.get("/trustees?path=SYS:PUBLIC&name=CAROL").has(200, "CAROL has [RWF]", "assigned to group SALES")
	g.get("/trustees?path=SYS:NOWHERE").has(200, "There is no SYS:NOWHERE")

	g.post(carol, "rename-user", "account", page.value("account"), "to", "caroline").has(200, "<h1>CAROLINE")
	g.get("/users?find=cole").has(200, "CAROLINE").lacks("ALICE")
	g.post("/user?name=CAROLINE", "remove-user", "account", page.value("account")).has(200, "is removed").lacks("name=CAROLINE")
	g.post("/queue?id=PLOTTER", "remove-queue").has(200).lacks("PLOTTER")
}

func counted(text string) []byte { return append([]byte{byte(len(text))}, text...) }

func (o *office) open(station *client.Conn, path string) []byte {
	reply, err := station.Call(o.Context(), 76, 0, append([]byte{0, 0, 1}, counted(path)...))
	check(o.T, err)
	return reply[:6]
}

func TestLoginScripts(t *testing.T) {
	o := newOffice(t)
	g := o.as("SUPERVISOR")
	mail := strings.TrimLeft(act(o, admin.ShowUser, "BOB").ID, "0")
	for page, file := range map[string]string{"/script": "PUBLIC/NET$LOG.DAT", "/script?user=BOB": "MAIL/" + mail + "/LOGIN"} {
		file = filepath.Join(o.dir, "SYS", file)
		first := g.get(page).value("version")
		second := g.saveScript(page, first, "a long first version").has(200).value("version")
		g.saveScript(page, first, "stale").has(422, "Somebody has changed", "stale")
		g.saveScript(page, second, "a\n✓").has(422, "Line 2", "✓")
		g.saveScript(page, second, "WRITE \"é\"\r\nEXIT").has(200, "WRITE \"é\"\nEXIT\n<")
		if saved, err := os.ReadFile(file); string(saved) != "WRITE \"\x82\"\r\nEXIT\r\n" {
			t.Errorf("%s has %q, %v", file, saved, err)
		}
	}
	o.open(o.station("BOB"), "SYS:PUBLIC/NET$LOG.DAT")
	g.saveScript("/script", g.get("/script").value("version"), "x").has(422, "Connection 1 has")
}

func TestAFaultyScriptIsSavedWithItsFaultsShown(t *testing.T) {
	g := newOffice(t).as("SUPERVISOR")
	saved := g.saveScript("/script", g.get("/script").value("version"), "REM kept\nOOPS\n\nIF 1 = 1 THEN")
	saved.has(200, "is saved", "REM kept\nOOPS\n", "Line 2: There is no command OOPS.", "Line 4: This IF block has no END.")
	if mended := g.saveScript("/script", saved.value("version"), "REM kept").has(200); strings.Contains(mended.body, "faulty") {
		t.Errorf("the mended script's page is %s", mended.body)
	}
}

func TestStations(t *testing.T) {
	o := newOffice(t)
	g := o.as("SUPERVISOR")
	g.get("/stations").has(200, "No station has been heard")
	check(t, os.WriteFile(filepath.Join(o.dir, "SYS", "PUBLIC", "PAY.DBF"), []byte("x"), 0o600))
	bob := o.station("BOB")
	_, err := bob.Call(t.Context(), 26, 0, slices.Concat([]byte{1}, o.open(bob, "SYS:PUBLIC/PAY.DBF"), []byte{0, 0, 0, 16, 0, 0, 0, 8, 0, 0}))
	check(t, err)
	_ = o.station("").Login(t.Context(), client.User("ALICE"), "guess")
	address := g.get("/stations").has(200, "PAY.DBF", "8 bytes at 16", "login as ALICE was refused").value("address")

	g.post("/stations", "send", "text", "Lunch", "to", "bob").has(200, "Sent to BOB (1).")
	if message, err := bob.Call(t.Context(), 21, 1, nil); !strings.Contains(string(message), "Lunch") {
		t.Errorf("the station got %q, %v", message, err)
	}
	g.post("/stations", "clear", "connection", 2, "address", address).has(422, "Another station")
	g.post("/stations", "clear", "connection", 1, "address", address, "user", "ALICE").has(422, "Another station or user")
	g.post("/stations", "clear", "connection", 1, "address", address, "user", "BOB").has(200, "is cleared").lacks("PAY.DBF")
	g.post("/stations", "refuse-logins").has(200, "Enable logins")
}

func TestMetricsAndHealth(t *testing.T) {
	o := newOffice(t)
	bob := o.station("BOB")
	act(o, admin.HoldJob, o.print(bob, "LASER", "a", "x"))
	o.print(bob, "LASER", "b", "x")
	_, _ = bob.Find(t.Context(), client.User("NOBODY"))
	_, _ = bob.Call(t.Context(), 250, 0, nil)
	o.stranger().get("/metrics").has(200,
		`ncpd_calls_total{call="23/53",code="FC",name="Get object ID"} 1`,
		`ncpd_call_duration_seconds_bucket{call="23/24",name="Log in (keyed)",le="+Inf"} 1`,
		`ncpd_queue_jobs{queue="LASER",type="3"} 2`, `ncpd_queue_held_jobs{queue="LASER",type="3"} 1`,
		`ncpd_queue_oldest_job_age_seconds{queue="PLOTTER",type="3"} 0`+"\n", "ncpd_logins 1", "ncpd_unknown_calls_total 1", "go_goroutines",
	).lacks(`ncpd_queue_oldest_job_age_seconds{queue="LASER",type="3"} 0` + "\n")
	o.stranger().get("/healthz").has(200, "ok")
}

func TestTheLogSaysWhoAndNoSecrets(t *testing.T) {
	o := newOffice(t)
	o.stranger().signIn("BOB", "hunter2")
	o.stranger().signIn("HUNTER2", "")
	g := o.as("SUPERVISOR")
	g.post("/users", "add-user", "name", "CAROL", "password", "hunter2", "again", "hunter2").has(200)
	g.saveScript("/script", g.get("/script").value("version"), "ATTACH OTHER/ME;hunter2").has(200)
	o.as("ALICE").upload("LASER", "a.prn", "hunter2").has(200)
	act(o, admin.SetQueue, admin.QueueChange{Queue: "PLOTTER", Output: new("command:lp --password hunter2"), Converter: new("gs -sPDFPassword=hunter2")})

	station := o.station("")
	_ = station.Login(t.Context(), client.User("ALICE"), "hunter2")
	_ = station.Login(t.Context(), client.User("HUNTER2"), "")
	_ = station.Login(t.Context(), client.User("OLGA"), "") // as LOGIN does before it asks
	check(t, station.Login(t.Context(), client.User("SUPERVISOR"), passwordOf("SUPERVISOR")))
	check(t, station.ChangePassword(t.Context(), client.User("BOB"), "", "hunter2"))
	check(t, station.Delete(t.Context(), client.User("CAROL")))
	var grant ncp.Writer
	grant.Bytes([]byte{0, 0, 0, 0, 3, 0, 1, 0, 0, 0, 0, 0, 0, 0xFF, 2})
	grant.Bytes(slices.Concat(counted("SYS"), counted("LOGIN")))
	grant.Zeros(8 + 307 - len(grant))
	grant.ID(ncp.Supervisor)
	grant.U16LE(0)
	_, err := station.Call(t.Context(), 87, 10, grant)
	check(t, err)

	log := o.log.String()
	for _, want := range []string{
		`msg="login refused" name=BOB via=console from=127.0.0.1`, `msg="logged in" name=SUPERVISOR via=console`,
		`msg=change by=SUPERVISOR via=console from=127.0.0.1 action=user/add`, "what.Name=CAROL", "action=script/save",
		`by=ALICE via=console from=127.0.0.1 action=job/submit`, "what.Output=command:...",
		`msg="login refused" name=ALICE via=station`, "msg=change by=SUPERVISOR via=station",
		`action="23/75 Change password (keyed) 0001 'BOB'"`, `action="23/51 Delete object 0001 'CAROL'"`, "at=SYS:LOGIN",
	} {
		if !strings.Contains(log, want) {
			t.Errorf("no %s in the log", want)
		}
	}
	if lower := strings.ToLower(log); strings.Contains(lower, "hunter2") || strings.Contains(lower, "pw-") || strings.Contains(log, g.token) || strings.Contains(log, "/show") {
		t.Error("the log has a secret, or a look for a change")
	}
	if strings.Contains(log, "name=OLGA") {
		t.Error("the empty password is logged as a refusal")
	}
	if t.Failed() {
		t.Log(log)
	}
}

func TestANewUserGetsAHome(t *testing.T) {
	o := newOffice(t)
	g := o.as("SUPERVISOR")
	add := func(name string) reply {
		return g.post("/users", "add-user", "name", name, "home", "SYS:HOME/CAROL", "password", passwordOf(name), "again", passwordOf(name))
	}
	add("CAROL").has(200, "User CAROL is added", "SYS:HOME/CAROL")
	o.as("CAROL").get("/files?path=SYS:HOME/CAROL").has(200, "Upload")

	add("DAVE").has(422, "is there already", "under Files", `value="SYS:HOME/CAROL"`)
	if _, err := admin.ShowUser.Call(o.Admin, "DAVE"); err == nil {
		t.Error("DAVE was added without his home")
	}
}

func TestAVagueFieldIsRefused(t *testing.T) {
	o := newOffice(t)
	g := o.as("SUPERVISOR")
	o.station("BOB")
	g.post("/stations", "send", "text", "for one", "to", " , ").has(422, "names nobody")
	g.upload("LASER", "a.prn", "a", "copies", "0").has(422, "0 copies")
	g.submit(g.get("/user?name=BOB"), "set-user", "grace-logins", " ").has(422, "Grace logins is empty")
}
