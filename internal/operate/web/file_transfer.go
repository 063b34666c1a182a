package web

import (
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"time"

	"ncpd/internal/operate/admin"
)

const (
	maxFileUpload  = 16 << 30 // all the files of one form
	maxFilesAtOnce = 1000
	maxNamed       = 3 // refusals in one message

	// A transfer may take any time, as long as each step of it takes no more than stepTime.
	stepBytes = 1 << 20
	stepTime  = time.Minute
)

// A paced reader gives its request the time for each step as that begins.
type paced struct {
	io.Reader
	v    *visit
	left int // of this step
}

func (p *paced) Read(data []byte) (int, error) {
	if p.left <= 0 {
		p.v.allowTime(stepTime)
		p.left = stepBytes
	}
	n, err := p.Reader.Read(data)
	p.left -= n
	return n, err
}

// asDownload sets the headers for bytes that no browser may run or show.
func (v *visit) asDownload(name string) {
	v.w.Header().Set("Content-Type", "application/octet-stream")
	v.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	v.w.Header().Set("Content-Security-Policy", contentPolicy+"; sandbox")
}

func sendFile(v *visit) {
	place, err := v.place()
	if err != nil {
		v.fail(err, http.StatusNotFound)
		return
	}
	file, err := place.Open()
	if err != nil {
		v.fail(err, http.StatusConflict)
		return
	}
	defer file.Close()
	length := file.Size()
	// The first step is read first, so that most failures can still be a page.
	content := &paced{Reader: io.NewSectionReader(file, 0, length), v: v}
	head := make([]byte, min(length, stepBytes))
	if _, err := io.ReadFull(content, head); err != nil {
		v.fail(place.ExplainRead(err), http.StatusConflict)
		return
	}
	v.asDownload(place.Name)
	v.w.Header().Set("Content-Length", strconv.FormatInt(length, 10)) // so that a part does not pass for the whole
	if _, err := v.w.Write(head); err == nil && v.r.Method != http.MethodHead {
		_, _ = io.Copy(v.w, content)
	}
}

// An uploadReport says what became of the files of one form.
type uploadReport struct {
	stored  []admin.Stored
	refused []error
}

func uploadFiles(v *visit) (notice string, err error) {
	defer func() {
		_, _ = io.Copy(io.Discard, &paced{Reader: v.r.Body, v: v}) // a browser reads no answer before it has sent its files
		v.allowTime(transferTime)
	}()
	folder, err := v.place()
	switch {
	case err != nil:
		return "", err
	case v.upload == nil || v.upload.FileName() == "":
		return "", errNoFile
	case v.r.ContentLength > maxFileUpload:
		return "", fmt.Errorf("one upload can have up to %d GiB, so nothing was stored: choose fewer files", maxFileUpload>>30)
	}
	if err := folder.CheckDisk(v.r.ContentLength); err != nil {
		return "", err
	}
	var report uploadReport
	if err := v.transfer(v.console.uploads, func() error { return report.receive(v, folder) }); err != nil {
		report.refused = append(report.refused, err)
	}
	return report.words()
}

// receive goes on past a file that is refused.
func (r *uploadReport) receive(v *visit, folder *admin.Place) (err error) {
	for part := v.upload; ; {
		if len(r.stored)+len(r.refused) == maxFilesAtOnce {
			return fmt.Errorf("one upload can have up to %d files: choose the rest again", maxFilesAtOnce)
		}
		content := &paced{Reader: part, v: v}
		if stored, err := folder.Upload(part.FileName(), content, v.form.Has("replace")); err == nil {
			r.stored = append(r.stored, stored)
		} else {
			r.refused = append(r.refused, fmt.Errorf("%s is not stored: %w", quoted(fmt.Sprintf("%.80s", part.FileName())), err))
			if _, err := io.Copy(io.Discard, content); err != nil {
				return errBrokenOff
			}
		}
		if part, err = v.parts.NextPart(); err == io.EOF { //nolint:errorlint // a wrapped one is a form that broke off
			return nil
		} else if err != nil {
			return errBrokenOff
		}
	}
}

var errBrokenOff = errors.New("the upload broke off: choose the missing files again")

func (r *uploadReport) words() (string, error) {
	if len(r.refused) == 0 {
		return r.success(), nil
	}
	problems := r.refused[:min(len(r.refused), maxNamed)]
	if more := len(r.refused) - len(problems); more > 0 {
		problems = append(problems, fmt.Errorf("%d more are not stored either", more))
	}
	if len(r.stored) > 0 {
		problems = append(problems, errors.New(strings.TrimSuffix(r.success(), ".")))
	}
	return "", errors.Join(problems...)
}

func (r *uploadReport) success() string {
	var replaced, kept int
	where := "under Erased"
	for _, s := range r.stored {
		if s.Replaced {
			replaced++
		}
		if s.Kept {
			kept++
		}
		if s.Kept && !s.MayRecover {
			where = "in case you ask a supervisor for them"
		}
	}
	if len(r.stored) > 1 {
		text := fmt.Sprintf("%d files are stored.", len(r.stored))
		if replaced > 0 {
			text += fmt.Sprintf(" Old files replaced: %d. Kept %s: %d.", replaced, where, kept)
		}
		return text
	}
	s := r.stored[0]
	text := quoted(s.Name) + " is stored."
	if !strings.EqualFold(s.Name, s.DOSName) {
		text += " Its DOS name is " + s.DOSName + "."
	}
	switch {
	case s.Kept && s.MayRecover:
		text += " The file that it replaced is under Erased."
	case s.Kept:
		text += " Ask a supervisor if you need the file that it replaced."
	case s.Replaced:
		text += " The file that it replaced is not kept."
	}
	return text
}
