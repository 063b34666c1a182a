package web

import (
	"fmt"
	"time"

	"ncpd/internal/operate/admin"
)

func loadStations(v *visit) (any, error) {
	status, err := v.Status()
	users := map[uint16]string{}
	for _, s := range status.Stations {
		users[s.Connection] = s.User
	}
	return struct {
		admin.StatusInfo
		Users map[uint16]string // by connection
		Chart chart
	}{status, users, v.console.traffic.chart(time.Now())}, err
}

func send(v *visit) (string, error) {
	to := v.list("to")
	if len(to) == 0 && v.field("to") != "" {
		return "", fmt.Errorf("%q names nobody: type names, or leave To empty for everybody", v.field("to"))
	}
	return admin.Send.Call(v.Visitor, admin.Message{Text: v.field("text"), To: to})
}

func clearStation(v *visit) (string, error) {
	connection, err := number[uint16](v, "connection", "connection")
	if err != nil {
		return "", err
	}
	status, err := v.Status()
	for _, s := range status.Stations {
		// Numbers are used again, and the page may be old.
		if s.Connection == *connection && (s.Address != v.field("address") || s.User != v.field("user")) {
			return "", fmt.Errorf("another station or user has connection %d now, so it was not cleared: look again", *connection)
		}
	}
	if err == nil {
		_, err = admin.ClearStation.Call(v.Visitor, uint32(*connection))
	}
	return fmt.Sprintf("Connection %d is cleared.", *connection), err
}

func allowLogins(allowed bool) command {
	return func(v *visit) (string, error) {
		status, err := v.Status()
		switch {
		case err != nil:
			return "", err
		case status.LoginsDisabled != allowed:
			return "Somebody had done that already, so nothing was changed.", nil
		}
		_, err = admin.AllowLogins.Call(v.Visitor, allowed)
		if allowed {
			return "Logins are enabled.", err
		}
		return "New logins are disabled until you enable them, or the server restarts. Those who are logged in stay so.", err
	}
}
