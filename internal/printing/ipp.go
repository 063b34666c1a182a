package printing

import (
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

const anyMediaType = "application/octet-stream" // the printer finds out for itself

var ipp10, ipp11 = goipp.MakeVersion(1, 0), goipp.MakeVersion(1, 1)

// An ipp is a printer that speaks the Internet Printing Protocol (RFC 8010, 8011).
type ipp struct {
	uri     url.URL // without the user
	user    *url.Userinfo
	version goipp.Version
}

func parseIPP(kind, rest string) (output, error) {
	u, err := parseAddress(kind, rest, "631")
	if err != nil {
		return nil, err
	}
	p := ipp{*u, u.User, ipp11}
	p.uri.User, p.uri.Path = nil, cmp.Or(u.Path, "/ipp/print")
	return p, nil
}

func (p ipp) send(ctx context.Context, j *job, d document) error {
	size, err := j.measure(ctx, d)
	if err != nil || size == 0 { // printers refuse an empty document
		return err
	}
	format, err := p.chooseFormat(ctx, j, d)
	if rejectsVersion(err) {
		p.version = ipp10
		format, err = p.chooseFormat(ctx, j, d)
	}
	if err != nil {
		return err
	}
	request := p.request(goipp.OpPrintJob, j)
	request.Operation.Add(goipp.MakeAttribute("job-name", goipp.TagName, goipp.String(j.title)))
	request.Operation.Add(goipp.MakeAttribute("document-format", goipp.TagMimeType, goipp.String(format)))
	return printResult(p.call(ctx, j, request, j.feed(ctx, d), size))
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
		if strings.EqualFold(format, d.MediaType) {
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

// httpURL is where requests are posted.
func (p ipp) httpURL() string { return strings.Replace(p.uri.String(), "ipp", "http", 1) }

func (p ipp) request(op goipp.Op, j *job) *goipp.Message {
	uri := p.uri.String()
	if p.version == ipp10 { // which is older than the ipp: scheme (RFC 2565)
		uri = p.httpURL()
	}
	m := goipp.NewRequest(p.version, op, 1)
	m.Operation.Add(goipp.MakeAttribute("attributes-charset", goipp.TagCharset, goipp.String("utf-8")))
	m.Operation.Add(goipp.MakeAttribute("attributes-natural-language", goipp.TagLanguage, goipp.String("en")))
	m.Operation.Add(goipp.MakeAttribute("printer-uri", goipp.TagURI, goipp.String(uri)))
	m.Operation.Add(goipp.MakeAttribute("requesting-user-name", goipp.TagName, goipp.String(cmp.Or(j.show(j.Owner), "unknown"))))
	return m
}

// call returns the printer's response, and an error unless it is one of success.
func (p ipp) call(ctx context.Context, j *job, request *goipp.Message, content io.Reader, size int64) (*goipp.Message, error) {
	header, err := request.EncodeBytes()
	if err != nil {
		return nil, err
	}
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, p.httpURL(), io.MultiReader(bytes.NewReader(header), content))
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
	err = converse(ctx, j, p.uri.Host, func(tcp *net.TCPConn) error {
		var conn net.Conn = tcp
		if p.uri.Scheme == "ipps" {
			secure := tls.Client(tcp, &tls.Config{ServerName: p.uri.Hostname()})
			if err := secure.HandshakeContext(ctx); err != nil {
				return explainHandshake(err)
			}
			conn = secure
		}
		// A printer may answer before it has read the job. A refusal counts at once, but
		// success only when all has arrived, which an http.Transport would not wait for.
		written := make(chan error, 1)
		go func() {
			err := post.Write(conn)
			if err != nil { // only a refusal can still come
				_ = tcp.SetReadDeadline(time.Now().Add(time.Second))
			}
			written <- err
		}()
		err := readResponse(conn, post, &response)
		if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
			return err
		}
		if err = cmp.Or(<-written, err); err == nil {
			err = awaitAcknowledgement(ctx, tcp)
		}
		if err != nil {
			return unconfirmed{fmt.Errorf("the printer did not take the whole job: %w", err)}
		}
		return nil
	})
	return &response, err
}
