package server

import (
	"maps"

	"ncpd/internal/calls"
	"ncpd/ncp/server/internal/accountingcalls"
	"ncpd/ncp/server/internal/binderycalls"
	"ncpd/ncp/server/internal/consolecalls"
	"ncpd/ncp/server/internal/filecalls"
	"ncpd/ncp/server/internal/lockcalls"
	"ncpd/ncp/server/internal/logincalls"
	"ncpd/ncp/server/internal/queuecalls"
	"ncpd/ncp/server/internal/station"
)

// handlers has each call's handler at its index in the catalogue.
var handlers = bind(
	accountingcalls.Handlers, binderycalls.Handlers, consolecalls.Handlers, filecalls.Handlers, lockcalls.Handlers, logincalls.Handlers,
	queuecalls.Handlers, negotiations,
)

// bind panics unless the catalogue's rows and the handlers pair off.
func bind(services ...station.Handlers) (list []station.Handler) {
	byCode, count := station.Handlers{}, 0
	for _, service := range services {
		maps.Copy(byCode, service)
		count += len(service)
	}
	for _, row := range calls.All() {
		handle := byCode[row.Code.String()]
		if handle == nil {
			panic("call " + row.Code.String() + " has no handler")
		}
		list = append(list, handle)
	}
	if count != len(list) {
		panic("a handler has no row in the catalogue, or a row has two")
	}
	return list
}
