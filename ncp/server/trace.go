package server

import (
	"fmt"
	"strings"

	"ncpd/ncp"
)

// codeOf returns a request's function and subfunction.
func codeOf(packet ncp.Header) (code [2]uint8) {
	code[0] = packet.Function()
	if at := ncp.SubfunctionOffset(code[0]); at != 0 && at < len(packet) {
		code[1] = packet[at]
	}
	return code
}

func codeText(code [2]uint8) string { return (&call{function: code[0], subfunction: code[1]}).code() }

// describe words a request by its shape. Only numbers, handles and texts are
// shown: the longer fields are proofs, hashes and people's data.
func describe(packet ncp.Header) string {
	row, fields, err := lookUp(packet)
	if row == nil {
		return codeText(codeOf(packet))
	}
	words, r := []string{row.code(), row.name}, ncp.NewReader(fields)
	for _, size := range table[row.function][row.subfunction].fields {
		const handleSize = 6
		switch {
		case err != nil || row.flags&carriesData != 0:
		case size == countedField:
			if words = append(words, fmt.Sprintf("'%s'", r.Counted())); row.flags&carriesPassword != 0 {
				return strings.Join(words, " ")
			}
		case size <= handleSize:
			words = append(words, fmt.Sprintf("%X", r.Bytes(size)))
		default:
			r.Bytes(size)
		}
	}
	return strings.Join(words, " ")
}

// trace logs the call that is being answered. The caller holds c.mu.
func (c *conn) trace() {
	result := "ok"
	if code := ncp.Header(c.out).Code(); code != 0 {
		result = code.Error()
	}
	c.server.config.Log.Info("call", "connection", c.number, "task", c.task, "request", c.traced, "result", result, "bytes", len(c.out)-ncp.ReplyHeaderSize)
}
