// Package capture reads the IPX and NCP packets in a pcap or pcapng file.
package capture

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/google/gopacket"
	"github.com/google/gopacket/layers"
	"github.com/google/gopacket/pcapgo"
)

// maxFrame is the longest frame that libpcap writes.
const maxFrame = 256 << 10

var (
	errNotCapture = errors.New("not a pcap or pcapng file: record one with `ncpd serve --pcap`, tcpdump or Wireshark")
	errTruncated  = errors.New("truncated")
)

type frame struct {
	data     []byte // good until the next is read
	time     time.Time
	linkType layers.LinkType
	cut      bool // by the capture's snap length
}

// frames returns a function that reads the next frame. At the end that gives
// io.EOF, or errTruncated.
func frames(file io.Reader) (next func() (frame, error), err error) {
	in := bufio.NewReader(file)
	if magic, _ := in.Peek(2); string(magic) == "\x1f\x8b" {
		unzipped, err := gzip.NewReader(in)
		if err != nil {
			return nil, errNotCapture
		}
		in = bufio.NewReader(unzipped)
	}
	magic, err := in.Peek(4)
	switch string(magic) {
	case "\xd4\xc3\xb2\xa1", "\xa1\xb2\xc3\xd4", "\x4d\x3c\xb2\xa1", "\xa1\xb2\x3c\x4d":
		next, err = pcapFrames(in)
	case sectionMagic:
		next, err = pcapngFrames(in)
	default:
		if err == nil || isEnd(err) {
			err = errNotCapture
		}
	}
	if isEnd(err) {
		return func() (frame, error) { return frame{}, errTruncated }, nil
	}
	return next, err
}

func isEnd(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, errTruncated)
}

func newFrame(data []byte, info gopacket.CaptureInfo, linkType layers.LinkType) frame {
	return frame{data, info.Timestamp, linkType, info.CaptureLength < info.Length}
}

func pcapFrames(in io.Reader) (func() (frame, error), error) {
	reader, err := pcapgo.NewReader(in)
	if err != nil {
		return nil, fmt.Errorf("its pcap header is damaged: %w", err)
	}
	reader.SetSnaplen(maxFrame) // the reader allocates as much as the header claims
	return func() (f frame, err error) {
		defer func() {
			if recover() != nil { // a length past 2 GiB is negative where an int has 32 bits
				err = errors.New("a frame has an impossible length")
			}
		}()
		data, info, err := reader.ZeroCopyReadPacketData()
		if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) && info.CaptureLength > 0 {
			err = errTruncated
		}
		return newFrame(data, info, reader.LinkType()), err
	}, nil
}

func pcapngFrames(in *bufio.Reader) (func() (frame, error), error) {
	reader, err := pcapgo.NewNgReader(&blockGuard{in: in}, pcapgo.NgReaderOptions{WantMixedLinkType: true})
	if err != nil {
		return nil, fmt.Errorf("its pcapng header is damaged: %w", err)
	}
	return func() (frame, error) {
		data, info, err := reader.ZeroCopyReadPacketData()
		if err != nil {
			return frame{}, err
		}
		return newFrame(data, info, info.AncillaryData[0].(layers.LinkType)), nil
	}, nil
}
