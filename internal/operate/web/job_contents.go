package web

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"image/png"
	"io"
	"mime"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"
	"sync"
	"time"

	"ncpd/internal/codepage"
	"ncpd/internal/operate/admin"
	"ncpd/internal/printing"
	"ncpd/internal/printing/convert"
	"ncpd/internal/printing/picture"
)

const (
	maxPreview  = 32 << 10
	pictureTime = 10 * time.Second
	stallTime   = 5 * time.Second // for which a browser takes nothing of a PDF
)

type jobPage struct {
	admin.JobView
	Usable                      []admin.QueueView
	Text, Unreadable            string
	IsText, IsDrawn, IsPDF, Cut bool
}

func loadJob(v *visit) (any, error) {
	job, err := v.Job(jobID(v.Query("id")))
	if err != nil {
		return nil, err
	}
	queues, err := v.Queues()
	shown := jobPage{JobView: job, Usable: usable(queues), Cut: job.Size > maxPreview}
	if job.HasBytes {
		if err := shown.preview(v); err != nil {
			shown.Unreadable = sentence(err)
		}
	}
	return shown, err
}

func (p *jobPage) preview(v *visit) error {
	content, preview, err := v.Open(p.ID)
	if err != nil {
		return err
	}
	defer content.Close()
	head, err := io.ReadAll(io.LimitReader(content, maxPreview))
	language, _ := convert.Detect(bytes.NewReader(head)) // which cannot fail to be read
	p.IsDrawn = (language == convert.Text || language == convert.PCL) && convert.CheckStart(bytes.NewReader(head)) == nil
	p.IsText, p.IsPDF = p.IsDrawn && language == convert.Text, language == convert.PDF
	if p.IsText {
		p.Text = visible(string(head), preview.CodePage)
	}
	return err
}

// visible shows a control code as its picture, such as ␛.
func visible(dos string, codePage codepage.Page) string {
	const controlPictures = 0x2400
	var text strings.Builder
	for _, char := range codePage.Chars(strings.ReplaceAll(strings.TrimRight(dos, "\x1a"), "\r\n", "\n")) {
		switch b := char[0]; {
		case b == '\n' || b == '\t':
			text.WriteByte(b)
		case b == '\f':
			text.WriteString("␌\n")
		case b < ' ':
			text.WriteRune(controlPictures + rune(b))
		default:
			text.WriteRune(codePage.RuneOf(char))
		}
	}
	return text.String()
}

// An openJob is a job with its bytes.
type openJob struct {
	admin.JobView
	print printing.Conversion
}

// withJob opens the job that the address names.
func withJob(send func(*visit, openJob)) func(*visit) {
	return func(v *visit) {
		job, err := v.Job(jobID(v.Query("id")))
		if err != nil {
			v.fail(err, http.StatusNotFound)
			return
		}
		content, conversion, err := v.Open(job.ID)
		if err != nil {
			v.fail(err, http.StatusNotFound)
			return
		}
		defer content.Close()
		send(v, openJob{job, conversion})
	}
}

// notInNames is what a host forbids in a file's name, or would hide.
var notInNames = regexp.MustCompile(`[\pC/\\:*?"<>|]`)

// pdfName is the job's own name, with an ending that says what it is.
func pdfName(job admin.JobView) string {
	name := strings.Trim(notInNames.ReplaceAllString(cmp.Or(job.File, job.Description), "_"), ". ")
	name = cmp.Or(name, fmt.Sprint("job-", job.ID))
	if !strings.EqualFold(path.Ext(name), ".pdf") {
		name += ".pdf"
	}
	return name
}

// barePDF returns the PDF that a job is, without a printer's codes around it, or nil.
func barePDF(job *io.SectionReader) *io.SectionReader {
	const signature = "%PDF-"
	bare, err := convert.Bare(job)
	if err != nil {
		return nil
	}
	if start, _ := io.ReadAll(io.NewSectionReader(bare, 0, int64(len(signature)))); string(start) != signature {
		return nil
	}
	return bare
}

func sendBytes(v *visit, job openJob) {
	name := fmt.Sprintf("job-%d.prn", job.ID) // its own name could make a program of it
	if barePDF(job.print.Content) != nil {
		name = pdfName(job.JobView)
	}
	v.allowTime(transferTime)
	v.asDownload(name)
	if _, err := io.Copy(v.w, job.print.Content); err != nil {
		panic(http.ErrAbortHandler) // so that a part does not pass for the whole
	}
}

// sendPDF sends a job that is a PDF, or else the one that ncpd draws of it.
func sendPDF(v *visit, job openJob) {
	out := &pdfWriter{w: v.w, name: pdfName(job.JobView)}
	var err error
	if own := barePDF(job.print.Content); own != nil {
		v.allowTime(transferTime)
		_, err = io.Copy(out, own)
	} else {
		err = v.transfer(v.console.pdfs, func() error {
			_, err := job.print.WritePDF(v.r.Context(), yielding{out, v})
			return err
		})
	}
	if err != nil && out.begun {
		panic(http.ErrAbortHandler) // so that a part does not pass for the whole
	}
	if err != nil {
		v.failToShow(job, err)
	}
}

// A yielding writer cuts its browser off if that has stalled while another waits to draw.
type yielding struct {
	io.Writer
	v *visit
}

func (y yielding) Write(data []byte) (int, error) {
	written := make(chan struct{})
	var watcher sync.WaitGroup
	watcher.Go(func() {
		select {
		case <-written:
			return
		case <-time.After(stallTime):
		}
		select {
		case <-written:
		case <-y.v.console.pdfs.wanted:
			y.v.allowTime(0)
		}
	})
	defer watcher.Wait()
	defer close(written)
	return y.Writer.Write(data)
}

func (v *visit) failToShow(job openJob, err error) {
	if printing.IsUnprintable(err) {
		v.fail(fmt.Errorf("job %d cannot be shown, because %w: download it instead", job.ID, err), http.StatusUnprocessableEntity)
	} else {
		v.fail(err, http.StatusInternalServerError)
	}
}

// sendFirstPage sends a picture of it.
func sendFirstPage(v *visit, job openJob) {
	var encoded bytes.Buffer
	err := v.transfer(v.console.pdfs, func() error {
		ctx, cancel := context.WithTimeout(v.r.Context(), pictureTime)
		defer cancel()
		first, err := job.print.FirstPage(ctx)
		if err != nil {
			return err
		}
		pixels, err := picture.Draw(ctx, first)
		if err != nil {
			return err
		}
		return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&encoded, pixels)
	})
	if err != nil {
		v.failToShow(job, err)
		return
	}
	v.w.Header().Set("Content-Type", "image/png")
	_, _ = encoded.WriteTo(v.w) // the browser is gone
}

// pdfPolicy leaves a user's PDF no script and no form of the console's origin, should a browser take it for a page.
// It cannot be contentPolicy, since a browser's viewer is an embedded object with styles of its own.
const pdfPolicy = "script-src 'none'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'"

// A pdfWriter sets the headers with the first byte, before which a failure can still be a page.
type pdfWriter struct {
	w     http.ResponseWriter
	name  string
	begun bool
}

func (p *pdfWriter) Write(data []byte) (int, error) {
	if !p.begun {
		p.begun = true
		p.w.Header().Set("Content-Type", "application/pdf")
		p.w.Header().Set("Content-Disposition", mime.FormatMediaType("inline", map[string]string{"filename": p.name}))
		p.w.Header().Set("Content-Security-Policy", pdfPolicy)
	}
	return p.w.Write(data)
}

// PDFAddress ends in the job's name, which a browser shows on its tab.
func (p jobPage) PDFAddress() string {
	return fmt.Sprintf("/job/pdf/%s?id=%d", url.PathEscape(pdfName(p.JobView)), p.ID)
}
