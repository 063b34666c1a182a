// Package consolecalls answers the calls about the server and its stations, and carries messages.
package consolecalls

import "ncpd/ncp/server/internal/station"

// Handlers lists them.
var Handlers = station.Handlers{
	"19":     getStationNumber,
	"20":     getDateAndTime,
	"21/0":   sendMessageOld,
	"21/1":   getMessage(maxOldMessage),
	"21/2":   refuseMessages(true),
	"21/3":   refuseMessages(false),
	"21/9":   messageToConsole,
	"21/10":  sendMessage,
	"21/11":  getMessage(maxMessage),
	"23/12":  verifySerialNumber,
	"23/13":  messageToConsole,
	"23/17":  getServerInformation,
	"23/18":  getSerialNumber,
	"23/19":  station.Old(getInternetAddress),
	"23/21":  listConnectionsOld,
	"23/22":  station.Old(getLoggedInformation),
	"23/26":  station.New(getInternetAddress),
	"23/27":  listConnections,
	"23/28":  station.New(getLoggedInformation),
	"23/200": func(*station.Call) error { return nil },
	"23/201": getDescription,
	"23/203": allowLogins(false),
	"23/204": allowLogins(true),
	"23/205": getLoginStatus,
	"23/209": station.Old(broadcast),
	"23/210": station.Old(clearConnection),
	"23/211": downServer,
	"23/253": station.New(broadcast),
	"23/254": station.New(clearConnection),
}
