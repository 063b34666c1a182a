package printing

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/OpenPrinting/goipp"
)

const (
	anyMediaType   = "application/octet-stream" // the printer finds out for itself
	maxIPPResponse = 1 << 20
)

// An ipp is a printer that speaks the Internet Printing Protocol (RFC 8010, 8011).
type ipp struct {
	uri  url.URL // without the user
	user *url.Userinfo
}

func parseIPP(kind, rest string) (output, error) {
	u, err := parseAddress(kind, rest, "631")
	if err != nil {
		return nil, err
	}
	p := ipp{*u, u.User}
	p.uri.User, p.uri.Path = nil, cmp.Or(u.Path, "/ipp/print")
	return p, nil
}

func (p ipp) send(ctx context.Context, j *job, d document) error {
	size, err := j.measure(ctx, d)
	if err != nil || size == 0 { // printers refuse an empty document
		return err
	}
	format, err := p.chooseFormat(ctx, j, d)
	if err != nil {
		return err
	}
	request := p.request(goipp.OpPrintJob, j)
	request.Operation.Add(goipp.MakeAttribute("job-name", goipp.TagName, goipp.String(j.show(j.name()))))
	request.Operation.Add(goipp.MakeAttribute("document-format", goipp.TagMimeType, goipp.String(format)))
	_, err = p.call(ctx, j, request, j.read(ctx, d), size)
	return err
}

// chooseFormat names the document's language if the printer lists it.
func (p ipp) chooseFormat(ctx context.Context, j *job, d document) (string, error) {
	const formats = "document-format-supported"
	request := p.request(goipp.OpGetPrinterAttributes, j)
	request.Operation.Add(goipp.MakeAttribute("requested-attributes", goipp.TagKeyword, goipp.String(formats)))
	response, err := p.call(ctx, j, request, http.NoBody, 0)
	if err != nil {
		return "", err
	}
	for _, format := range values(response.Printer, formats) {
		if strings.EqualFold(format, d.mediaType) {
			return format, nil
		}
	}
	return anyMediaType, nil
}

func values(attributes goipp.Attributes, name string) (texts []string) {
	for _, a := range attributes {
		if a.Name == name {
			for _, value := range a.Values {
				texts = append(texts, value.V.String())
			}
		}
	}
	return texts
}

func (p ipp) request(op goipp.Op, j *job) *goipp.Message {
	m := goipp.NewRequest(goipp.MakeVersion(1, 1), op, 1)
	m.Operation.Add(goipp.MakeAttribute("attributes-charset", goipp.TagCharset, goipp.String("utf-8")))
	m.Operation.Add(goipp.MakeAttribute("attributes-natural-language", goipp.TagLanguage, goipp.String("en")))
	m.Operation.Add(goipp.MakeAttribute("printer-uri", goipp.TagURI, goipp.String(p.uri.String())))
	m.Operation.Add(goipp.MakeAttribute("requesting-user-name", goipp.TagName, goipp.String(cmp.Or(j.show(j.Owner), "unknown"))))
	return m
}

// call returns the printer's response if it is one of success.
func (p ipp) call(ctx context.Context, j *job, request *goipp.Message, content io.Reader, size int64) (*goipp.Message, error) {
	header, err := request.EncodeBytes()
	if err != nil {
		return nil, err
	}
	target := p.uri
	target.Scheme = strings.Replace(target.Scheme, "ipp", "http", 1)
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, target.String(), io.MultiReader(bytes.NewReader(header), content))
	if err != nil {
		return nil, err
	}
	post.ContentLength = int64(len(header)) + size
	post.Header.Set("Content-Type", goipp.ContentType)
	if p.user != nil {
		password, _ := p.user.Password()
		post.SetBasicAuth(p.user.Username(), password)
	}
	post.Close = true
	var response goipp.Message
	err = converse(ctx, j, target.Host, func(tcp *net.TCPConn) error {
		var conn net.Conn = tcp
		if p.uri.Scheme == "ipps" {
			secure := tls.Client(tcp, &tls.Config{ServerName: target.Hostname()})
			if err := secure.HandshakeContext(ctx); err != nil {
				return fmt.Errorf("cannot encrypt (%w): have this host trust the printer's certificate, or use ipp://", err)
			}
			conn = secure
		}
		// A printer may answer before it has read the job. A refusal counts at once, but
		// success only when all is sent, which an http.Transport would not wait for.
		written := make(chan error, 1)
		go func() {
			err := post.Write(conn)
			if err != nil { // only a refusal can still come
				_ = tcp.SetReadDeadline(time.Now().Add(time.Second))
			}
			written <- err
		}()
		err := readResponse(conn, post, &response)
		if err == nil || errors.Is(err, os.ErrDeadlineExceeded) {
			return <-written
		}
		return err
	})
	return &response, err
}

func readResponse(conn net.Conn, post *http.Request, response *goipp.Message) error {
	from := bufio.NewReader(io.LimitReader(conn, maxIPPResponse))
	answer, err := http.ReadResponse(from, post)
	for err == nil && answer.StatusCode == http.StatusContinue {
		answer, err = http.ReadResponse(from, post)
	}
	if err != nil {
		return fmt.Errorf("the printer did not answer: %w", err)
	}
	switch answer.StatusCode {
	case http.StatusOK:
	case http.StatusUnauthorized:
		return errors.New("the printer wants a user and password that it knows: write them before the host, with an @")
	case http.StatusUpgradeRequired:
		return errors.New("the printer wants encryption: use ipps://")
	default:
		return fmt.Errorf("the printer answered HTTP %s: check the output's path", answer.Status)
	}
	if err := response.Decode(answer.Body); err != nil {
		return fmt.Errorf("the answer is not IPP (%w): check the output's port and path", err)
	}
	return statusError(response)
}

func statusError(response *goipp.Message) error {
	status := goipp.Status(response.Code)
	if status <= 0x00FF { // the successful ones
		return nil
	}
	err := fmt.Errorf("the printer answered %v %s", status, strings.Join(values(response.Operation, "status-message"), " "))
	switch status {
	case goipp.StatusErrorDocumentFormatNotSupported, goipp.StatusErrorDocumentFormatError, goipp.StatusErrorRequestEntity:
		return refusal{err}
	}
	// CUPS's printers refuse a format as they do any other value.
	if len(values(response.Unsupported, "document-format")) > 0 {
		return refusal{err}
	}
	return err
}
