package web_test

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"fmt"
	"html"
	"io"
	"log/slog"
	"mime/multipart"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"ncpd/internal/config"
	"ncpd/internal/daemon"
	"ncpd/internal/operate/admin"
	"ncpd/ipx"
	"ncpd/ncp"
	"ncpd/ncp/client"
	"ncpd/nic"
	"ncpd/qms"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type sharedLog struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *sharedLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *sharedLog) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

// An office is a whole server with the queues LASER and PLOTTER. OLGA operates
// LASER; ALICE and BOB are plain users.
type office struct {
	*testing.T
	*daemon.Daemon
	dir, url string
	cable    *nic.Cable
	log      sharedLog
}

func passwordOf(name string) string { return "pw-" + strings.ToLower(name) }

// newServer has only SUPERVISOR.
func newServer(t *testing.T, adjust func(*config.Config)) *office {
	o := &office{T: t, dir: t.TempDir(), cable: nic.NewCable()}
	settings := config.Default()
	settings.Name.Text, settings.HTTP, settings.HTTPHosts = "OFFICE", "0", []string{"netware.example"}
	adjust(&settings)
	var err error
	o.Daemon, err = daemon.Start(daemon.Options{
		Dir: o.dir, Settings: settings, Links: []ipx.Link{o.cable.Attach()}, Log: slog.New(slog.NewTextHandler(&o.log, nil)),
		FirstPassword: func() string { return passwordOf("SUPERVISOR") }, NoAdminSocket: true, NoDOSPrograms: true,
	})
	check(t, err)
	t.Cleanup(func() {
		if check(t, o.Stop()); strings.Contains(o.log.String(), "level=ERROR") {
			t.Error(o.log.String())
		}
	})
	if bound := o.Bound()["http"]; len(bound) > 0 {
		o.url = "http://" + bound[0]
	}
	return o
}

func newOffice(t *testing.T, changes ...func(*config.Config)) *office {
	o := newServer(t, func(c *config.Config) {
		for _, change := range changes {
			change(c)
		}
	})
	for _, name := range []string{"ALICE", "BOB", "OLGA"} {
		act(o, admin.AddUser, admin.NewUser{UserChange: admin.UserChange{Name: name}, Password: passwordOf(name)})
	}
	for _, name := range []string{"LASER", "PLOTTER"} {
		act(o, admin.AddQueue, admin.NewQueue{QueueChange: admin.QueueChange{Queue: name}})
	}
	act(o, admin.SetMember, admin.Membership{Queue: "LASER", Role: "operator", Name: "OLGA"})
	return o
}

func act[In, Out any](o *office, action admin.Action[In, Out], in In) Out {
	o.Helper()
	out, err := action.Call(o.Admin, in)
	check(o.T, err)
	return out
}

func (o *office) station(name string) *client.Conn {
	station := client.New(o.cable.Attach())
	o.Cleanup(func() { _ = station.Close() })
	conn, err := station.Attach(o.Context(), "")
	check(o.T, err)
	if name != "" {
		check(o.T, conn.Login(o.Context(), client.User(name), passwordOf(name)))
	}
	return conn
}

// print queues a job from a station, and returns its ID.
func (o *office) print(from *client.Conn, queue, description, content string) qms.JobID {
	q, err := from.Queue(o.Context(), client.PrintQueue(queue))
	check(o.T, err)
	_, err = q.Submit(o.Context(), ncp.NewTicket(description), strings.NewReader(content))
	check(o.T, err)
	if jobs := act(o, admin.ListJobs, queue); len(jobs) > 0 {
		return jobs[len(jobs)-1].ID
	}
	return 0
}

func (o *office) job(id qms.JobID) admin.JobInfo { return act(o, admin.ShowJob, id) }

// A guest is a browser without JavaScript.
type guest struct {
	*office
	http  http.Client
	token string
	page  string // the ID that its forms carry; if empty, each comes from a new page
}

func (g *guest) pageID() string { return cmp.Or(g.page, rand.Text()) }

type reply struct {
	*testing.T
	*http.Response
	body string
}

func (r reply) has(status int, texts ...string) reply {
	r.Helper()
	if r.StatusCode != status {
		r.Errorf("%s: status %d, want %d: %s", r.Request.URL, r.StatusCode, status, regexp.MustCompile(`role="alert">.*`).FindString(r.body))
	}
	for _, text := range texts {
		if !strings.Contains(html.UnescapeString(r.body), text) {
			r.Errorf("%s lacks %q:\n%.3000s", r.Request.URL, text, r.body)
		}
	}
	return r
}

// randomValue is a session's token or a page's ID, which now and then spells BOB.
var randomValue = regexp.MustCompile(`value="[A-Z2-7]{26}"`)

func (r reply) lacks(texts ...string) {
	r.Helper()
	r.body = randomValue.ReplaceAllString(r.body, "")
	for _, text := range texts {
		if at := strings.Index(r.body, text); at >= 0 {
			r.Errorf("%s has %q in %q", r.Request.URL, text, r.body[max(at-80, 0):min(at+80, len(r.body))])
		}
	}
}

func (r reply) value(name string) string {
	if match := regexp.MustCompile(`name="` + name + `" value="([^"]*)"`).FindStringSubmatch(r.body); match != nil {
		return html.UnescapeString(match[1])
	}
	return ""
}

func (o *office) stranger() *guest {
	jar, _ := cookiejar.New(nil)
	return &guest{office: o, http: http.Client{Jar: jar}}
}

func (g *guest) signIn(name, password string) reply {
	r := g.post("/signin", "sign-in", "name", name, "password", password)
	g.token = r.value("token")
	return r
}

func (o *office) as(name string) *guest {
	o.Helper()
	g := o.stranger()
	g.signIn(name, passwordOf(name)).has(200, "Sign out")
	return g
}

func (g *guest) send(method, path string, body io.Reader, headers ...string) reply {
	g.Helper()
	request, err := http.NewRequest(method, g.url+path, body)
	check(g.T, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := g.http.Do(request)
	check(g.T, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	check(g.T, err)
	return reply{g.T, response, string(text)}
}

func (g *guest) get(path ...any) reply { return g.send("GET", fmt.Sprint(path...), nil) }

const formType = "application/x-www-form-urlencoded"

func (g *guest) form(command string, fields ...any) io.Reader {
	form := url.Values{"do": {command}, "token": {g.token}, "page": {g.pageID()}}
	for i := 0; i < len(fields); i += 2 {
		form.Set(fmt.Sprint(fields[i]), fmt.Sprint(fields[i+1]))
	}
	return strings.NewReader(form.Encode())
}

func (g *guest) post(path, command string, fields ...any) reply {
	return g.send("POST", path, g.form(command, fields...), "Content-Type", formType)
}

func (g *guest) saveScript(path, version, text string) reply {
	return g.post(path, "save-script", "version", version, "script-"+version, text)
}

func (g *guest) upload(queue, name, content string, fields ...string) reply {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for field, value := range map[string]string{"do": "print", "token": g.token, "page": g.pageID(), "queue": queue} {
		check(g.T, form.WriteField(field, value))
	}
	for pair := range slices.Chunk(fields, 2) {
		check(g.T, form.WriteField(pair[0], pair[1]))
	}
	file, err := form.CreateFormFile("file", name)
	check(g.T, err)
	_, _ = io.WriteString(file, content)
	check(g.T, form.Close())
	return g.send("POST", "/", &body, "Content-Type", form.FormDataContentType())
}
