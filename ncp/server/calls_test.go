package server

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the table in docs/ncp-calls.md")

func TestCallsPageIsCurrent(t *testing.T) {
	const path, heading = "../../docs/ncp-calls.md", "## Answered\n"
	page, err := os.ReadFile(path)
	check(t, err)
	introduction, _, _ := strings.Cut(string(page), heading)
	var want strings.Builder
	want.WriteString(introduction + heading + "\n| Call | Name | Least length | Who |\n|---|---|---|---|\n")
	who := map[accessLevel]string{levelLoggedIn: "logged in", levelOwnRights: "own rights", levelConsoleOperator: "console operator", levelSupervisor: "supervisor"}
	for i, described := range Calls() {
		row := &allCalls[i]
		fmt.Fprintf(&want, "| %s | %s | %d | %s |\n", row.code(), row.name, described.LeastLength, who[row.who.level])
	}
	if *update {
		check(t, os.WriteFile(path, []byte(want.String()), 0o666))
	} else if string(page) != want.String() {
		t.Error("docs/ncp-calls.md is out of date: run go test ./ncp/server -run CallsPage -update")
	}
}
