package web

import (
	"cmp"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"ncpd/internal/operate/admin"
	"ncpd/qms"
)

// A visit is one request. What it exports is for the templates.
type visit struct {
	*admin.Visitor // nil on the sign-in page

	Token           string
	PageID          string // tells this page's forms from those of any other
	Section         string
	Notice, Problem string
	Undo            string // the jobs that the notice offers to put back
	Confirm         string // if not empty, the form that failed needs a tick in a box of this value
	Page            any

	console *Console
	w       http.ResponseWriter
	r       *http.Request
	key     sessionKey
	sent    *sentForms // the session's
	form    url.Values
	upload  *multipart.Part
	parts   *multipart.Reader // has the files that follow upload
	removed []qms.JobID       // by its command
	next    string            // where a command goes on to, if not to its own page
}

// A page is a template and what fills it.
type page struct {
	template, section string
	load              func(*visit) (any, error)
}

var pages = map[string]page{
	"/{$}":      {"home", "home", loadHome},
	"/queues":   {"queues", "queues", loadQueues},
	"/queue":    {"queue", "queues", loadQueue},
	"/job":      {"job", "queues", loadJob},
	"/printers": {"printers", "printers", loadPrinters},
	"/printer":  {"printer", "printers", loadPrinter},
	"/history":  {"history", "history", loadHistory},
	"/stations": {"stations", "stations", loadStations},
	"/users":    {"users", "users", loadUsers},
	"/user":     {"user", "users", loadUser},
	"/groups":   {"groups", "groups", loadGroups},
	"/group":    {"group", "groups", loadGroup},
	"/script":   {"script", "script", loadScript},
	"/account":  {"account", "account", func(*visit) (any, error) { return nil, nil }},

	"/files":         {"files", "files", loadFiles},
	"/files/erased":  {"files_erased", "files", loadErased},
	"/files/details": {"files_details", "files", loadFileDetails},
	"/files/rights":  {"files_rights", "files", loadFileRights},
	"/trustees":      {"trustees", "trustees", loadTrustees},
}

// A command returns the notice for its success. Package admin checks the rights.
type command func(*visit) (notice string, err error)

var commands = map[string]command{
	"sign-out": signOut, "own-password": changeOwnPassword,

	"hold": control(admin.HoldJob, "is held"), "release": releaseJob,
	"raise": control(admin.RaiseJob, "has moved up"), "lower": control(admin.LowerJob, "has moved down"),
	"top": control(admin.JobToTop, "is first"), "bottom": control(admin.JobToEnd, "is last"),
	"remove": orToItsQueue(removeJob), "put-back": orToItsQueue(putBackJob), "undo-removal": undoRemoval,
	"move": orToItsQueue(moveJob), "reprint": reprintJob, "print": printFile,
	"hold-jobs": holdJobs.run, "release-jobs": releaseJobs.run, "remove-jobs": removeJobs.run,
	"move-jobs": moveJobs.run, "reprint-jobs": reprintJobs.run, "put-back-jobs": putBackJobs.run,

	"add-queue": addQueue, "set-queue": setQueue, "remove-queue": removeQueue, "add-member": setMember(false), "remove-member": setMember(true),

	"stop-printer": controlPrinter(admin.StopPrinter, "The printer takes no new job until it is started."), "start-printer": controlPrinter(admin.StartPrinter, "The printer is started."),
	"mount-form": controlPrinter(admin.MountForm, "The form is mounted."), "set-printer-mode": controlPrinter(admin.SetPrinterMode, "The mode is set."),
	"eject-form": controlPrinter(admin.EjectForm, "The form is ejected."), "mark-form": controlPrinter(admin.MarkForm, "The row of marks is printed."),
	"abort-printing":       controlPrinter(admin.AbortPrinting, "The job is cut off."),
	"rewind-printing":      controlPrinter(admin.RewindPrinting, "The job goes on from there."),
	"add-printer-queue":    controlPrinter(admin.AddPrinterQueue, "The printer's queues are changed."),
	"remove-printer-queue": controlPrinter(admin.RemovePrinterQueue, "The printer's queues are changed."),
	"add-notice":           controlPrinter(admin.AddNotice, "The notices are changed."), "remove-notice": controlPrinter(admin.RemoveNotice, "The notices are changed."),
	"add-printer-member": setPrintServerMember(false), "remove-printer-member": setPrintServerMember(true),

	"add-user": addUser, "set-user": setUser, "unlock": unlockUser,
	"rename-user": onUser(rename(admin.RenameUser, "/user")), "remove-user": onUser(removeUser),
	"add-group": addGroup, "set-group": setGroup, "join": join, "leave": leave,
	"rename-group": onGroup(rename(admin.RenameGroup, "/group")), "remove-group": onGroup(remove(admin.RemoveGroup, "/groups")),
	"save-script": saveScript,

	"upload": uploadFiles, "make-folder": onPlace(makeFolder), "rename-file": onSameFile(renameFile), "erase": onSameFile(eraseFile),
	"flag": onPlace(flagFile), "give-file": onSameFile(giveFile), "limit-folder": onPlace(limitFolder), "limit-user": onPlace(limitUser),
	"recover": onErased(recoverFile), "purge": onErased(purgeFile),
	"grant": onPlace(addTrustee), "set-trustee": onTrustee(setTrustee), "remove-trustee": onTrustee(removeTrustee), "mask": onPlace(setMask), "revoke": revokeMissing,

	"send": send, "clear": clearStation, "allow-logins": allowLogins(true), "refuse-logins": allowLogins(false),
}

func (p page) show(v *visit) {
	// A live update keeps its page's ID, and must not take the notice of a page that is on its way.
	if id := v.r.Header.Get("Ncpd-Live"); id != "" {
		v.PageID = fmt.Sprintf("%.*s", len(v.PageID), id)
	} else {
		v.console.sessions.use(v.key, v.takeNews)
	}
	p.render(v, http.StatusOK)
}

// takeNews takes what a session has kept for its next page.
func (v *visit) takeNews(s *session) {
	v.Notice, v.Undo = s.notice, s.undo
	if s.draft != "" {
		v.form, _ = url.ParseQuery(s.draft) // what can be read of it will do
		v.Problem = "You were signed out, so that form changed nothing: send it again. What you typed is kept, except for a password."
	}
	s.notice, s.undo, s.draft = "", "", ""
}

func notFound(v *visit) {
	v.fail(errors.New("the console has no page at this address"), http.StatusNotFound)
}

func (p page) render(v *visit, status int) {
	v.Section = p.section
	v.console.traffic.note(time.Now(), v.console.calls())
	if data, err := p.load(v); err == nil {
		v.render(status, p.template, data)
	} else if v.Problem != "" {
		v.render(status, "problem", nil)
	} else {
		v.fail(err, http.StatusNotFound)
	}
}

func (v *visit) fail(err error, status int) {
	v.Problem = sentence(err)
	v.render(statusOf(err, status), "problem", nil)
}

var (
	errStaleForm = errors.New("that form is from another site or an earlier sign-in, so nothing was changed: try again")
	errBusy      = errors.New("the server is busy with other uploads or PDFs: try again in a moment")
)

func statusOf(err error, otherwise int) int {
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case errors.Is(err, admin.ErrForbidden), errors.Is(err, errStaleForm):
		return http.StatusForbidden
	case errors.Is(err, errBusy):
		return http.StatusServiceUnavailable
	case tooLarge:
		return http.StatusRequestEntityTooLarge
	}
	return otherwise
}

func (p page) change(v *visit) {
	wasSupervisor := v.Supervisor
	result, err := v.runCommand()
	if err != nil {
		v.Problem = sentence(err)
		if v.LostPassword() {
			v.Problem += " The password is not kept: type it again."
		}
		p.render(v, statusOf(err, http.StatusUnprocessableEntity))
		return
	}
	// The command may have changed its sender's own account.
	switch admitted := v.admit(); {
	case !admitted && result.notice != "":
		v.form, v.Notice = nil, result.notice+" That has signed you out."
		v.render(http.StatusOK, "signin", signInPage{Next: cmp.Or(result.next, v.r.URL.RequestURI())})
		return
	case admitted && wasSupervisor && !v.Supervisor:
		result = outcome{notice: result.notice + " You are no longer a supervisor.", next: "/"}
	}
	v.console.sessions.use(v.key, func(s *session) { s.notice, s.undo = result.notice, result.undo })
	http.Redirect(v.w, v.r, cmp.Or(result.next, v.r.URL.RequestURI()), http.StatusSeeOther)
}

func (v *visit) runCommand() (result outcome, err error) {
	err = v.readFormOrUpload()
	run := commands[v.form.Get("do")]
	switch {
	case err != nil:
		return result, err
	case subtle.ConstantTimeCompare([]byte(v.form.Get("token")), []byte(v.Token)) != 1:
		v.form = nil // a stranger's words must not come back in a form that would work
		return result, errStaleForm
	case run == nil || v.field("page") == "":
		return result, errors.New("the console has no such form: load the page again")
	}
	result, repeated, err := v.sent.once(v.r.Context(), v.formKey(), func() (outcome, error) {
		notice, err := run(v)
		result := outcome{notice: notice, next: cmp.Or(localPage(v.field("then")), v.next)}
		v.offerUndo(&result)
		return result, err
	})
	if repeated {
		result.notice += " The form was sent again, which changed nothing."
		v.allowTime(transferTime)
		_, _ = io.Copy(io.Discard, v.r.Body) // a browser reads no answer before it has sent its file
	}
	return result, err
}

// readFormOrUpload reads a form up to its file, if it has one.
func (v *visit) readFormOrUpload() error {
	limit := int64(maxUpload)
	if v.r.URL.Path == "/files" {
		limit = maxFileUpload
	}
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, limit)
	if parts, notMultipart := v.r.MultipartReader(); notMultipart == nil {
		return v.readUpToFile(parts)
	}
	return v.readForm()
}

func (v *visit) readForm() error {
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, maxForm)
	if err := v.r.ParseForm(); err != nil {
		return fmt.Errorf("cannot read the form: %w: a form can have up to %d KiB", err, maxForm>>10)
	}
	v.form = v.r.PostForm
	return nil
}

// readUpToFile leaves the file unread, to go straight into its job. So it must be its form's last field.
func (v *visit) readUpToFile(parts *multipart.Reader) error {
	const maxFields, maxField = 8, 1 << 10
	form := url.Values{}
	for range maxFields {
		part, err := parts.NextPart()
		if err != nil {
			break
		}
		if part.FormName() == "file" {
			v.form, v.upload, v.parts = form, part, parts
			return nil
		}
		value, _ := io.ReadAll(io.LimitReader(part, maxField)) // the next part fails too
		form.Set(part.FormName(), string(value))
	}
	return errNoFile
}

var errNoFile = errors.New("no file arrived: choose one, and try again")

// A pool has a few places for requests that take long or need much memory.
type pool struct {
	taken  chan struct{}
	wanted chan struct{} // read by a holder that has stalled, which then gives its place up
}

func newPool(places int) pool { return pool{make(chan struct{}, places), make(chan struct{})} }

// transfer runs f if one of the pool's places is free, or is given up.
func (v *visit) transfer(p pool, f func() error) error {
	select {
	case p.taken <- struct{}{}:
	default:
		select {
		case p.wanted <- struct{}{}:
			p.taken <- struct{}{}
		default:
			return errBusy
		}
	}
	defer func() { <-p.taken }()
	v.allowTime(transferTime)
	return f()
}

func (v *visit) allowTime(more time.Duration) {
	socket, deadline := http.NewResponseController(v.w), time.Now().Add(more)
	_, _ = socket.SetReadDeadline(deadline), socket.SetWriteDeadline(deadline) // they fail only if the browser is gone
}

// Query returns a parameter of the page's address.
func (v *visit) Query(name string) string { return strings.TrimSpace(v.r.URL.Query().Get(name)) }

func (v *visit) field(name string) string { return strings.TrimSpace(v.form.Get(name)) }

func (v *visit) checked(name string) *bool { return new(v.form.Has(name)) }

// list reads names that are parted by commas or spaces.
func (v *visit) list(name string) []string {
	return append([]string{}, strings.Fields(strings.ReplaceAll(v.form.Get(name), ",", " "))...)
}

func number[T uint8 | uint16](v *visit, name, label string) (*T, error) {
	n, err := strconv.ParseUint(cmp.Or(v.field(name), "0"), 10, 64)
	if most := ^T(0); err != nil || n > uint64(most) {
		return nil, fmt.Errorf("%s: %q will not do: give a number from 0 to %d", label, v.field(name), most)
	}
	return new(T(n)), nil
}

// newPassword is empty only if the user has chosen that.
func (v *visit) newPassword() (string, error) {
	password, empty := v.form.Get("password"), v.form.Has("empty-password")
	switch {
	case password != v.form.Get("again"):
		return "", errors.New("the two passwords differ")
	case password == "" && !empty:
		return "", errors.New(`no password was typed, so nothing was changed: type one twice, or tick "Empty password"`)
	case password != "" && empty:
		return "", errors.New(`a password was typed and "Empty password" was ticked: choose one of the two`)
	}
	return password, nil
}

// passwordNotice warns of an empty password, or else is the usual notice.
func passwordNotice(password, usual string) string {
	if password == "" {
		return "The password is now empty: the name alone lets anyone in."
	}
	return usual
}

// Failed reports whether this is the page of that command's failure.
func (v *visit) Failed(command string) bool { return v.form.Get("do") == command }

// Typed returns what a hidden field had when its command failed, or else its present value. For other fields, see refill.
func (v *visit) Typed(command, name string, present any) string {
	if v.Failed(command) {
		return v.form.Get(name)
	}
	return fmt.Sprint(present)
}
