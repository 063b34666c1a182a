package ipx

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"iter"
)

// A SAPOperation says what a SAP packet asks or answers.
type SAPOperation uint16

// The SAP operations. A periodic advertisement is a general response.
const (
	SAPGeneralQuery    SAPOperation = 1
	SAPGeneralResponse SAPOperation = 2
	SAPNearestQuery    SAPOperation = 3
	SAPNearestResponse SAPOperation = 4
)

// Service types, which are also bindery object types.
const (
	ServiceFileServer = 0x0004
	ServiceAll        = 0xFFFF // in a query
)

const (
	sapQuerySize   = operationSize + 2
	serviceSize    = 64
	maxServiceName = 47 // a NUL follows

	offsetServiceName = 2
	offsetServiceAddr = 50
	offsetServiceHops = 62
)

var errBadSAP = fmt.Errorf("%w: not a SAP query or response", ErrMalformed)

// A Service is one entry of a SAP response.
type Service struct {
	Type uint16
	Name string // as sent: up to 48 bytes in the sender's code page
	Addr Addr
	Hops uint16
}

// SAP is a view of the payload of a Service Advertising Protocol packet.
type SAP []byte

// ParseSAP checks that payload is a query, or a response with at least one entry.
func ParseSAP(payload []byte) (SAP, error) {
	s := SAP(payload)
	if len(s) < sapQuerySize {
		return nil, errBadSAP
	}
	switch s.Operation() {
	case SAPGeneralQuery, SAPNearestQuery:
		return s[:sapQuerySize], nil
	case SAPGeneralResponse, SAPNearestResponse:
		if len(s) >= operationSize+serviceSize {
			return s, nil
		}
	}
	return nil, errBadSAP
}

// Operation returns the packet's operation.
func (s SAP) Operation() SAPOperation { return SAPOperation(binary.BigEndian.Uint16(s)) }

// QueryType returns the service type that a query asks for.
func (s SAP) QueryType() uint16 { return binary.BigEndian.Uint16(s[operationSize:]) }

// Services yields a response's whole entries in order. A query has none.
func (s SAP) Services() iter.Seq[Service] {
	return func(yield func(Service) bool) {
		for b := s[operationSize:]; len(b) >= serviceSize; b = b[serviceSize:] {
			name, _, _ := bytes.Cut(b[offsetServiceName:offsetServiceAddr], []byte{0})
			service := Service{
				Type: binary.BigEndian.Uint16(b),
				Name: string(name),
				Addr: readAddr(b[offsetServiceAddr:]),
				Hops: binary.BigEndian.Uint16(b[offsetServiceHops:]),
			}
			if !yield(service) {
				return
			}
		}
	}
}

// AppendSAPQuery appends a general or nearest query.
func AppendSAPQuery(dst []byte, op SAPOperation, serviceType uint16) []byte {
	dst = binary.BigEndian.AppendUint16(dst, uint16(op))
	return binary.BigEndian.AppendUint16(dst, serviceType)
}

// AppendSAPResponse appends a general or nearest response, with names cut to
// 47 bytes. Stations expect at most 7 services in one.
func AppendSAPResponse(dst []byte, op SAPOperation, services ...Service) []byte {
	dst = binary.BigEndian.AppendUint16(dst, uint16(op))
	for _, service := range services {
		dst = appendService(dst, service)
	}
	return dst
}

func appendService(dst []byte, service Service) []byte {
	var name [maxServiceName + 1]byte
	copy(name[:maxServiceName], service.Name)
	dst = binary.BigEndian.AppendUint16(dst, service.Type)
	dst = append(dst, name[:]...)
	dst = AppendAddr(dst, service.Addr)
	return binary.BigEndian.AppendUint16(dst, service.Hops)
}
