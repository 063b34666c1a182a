package config

import (
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"ncpd/ipx"
)

func reference(t *testing.T) string {
	text, err := os.ReadFile("../../docs/ncpd.toml")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestReferenceFile(t *testing.T) {
	if c, err := Parse([]byte(reference(t))); err != nil || !reflect.DeepEqual(c, Default()) {
		t.Errorf("the reference file gives %+v, %v; want the defaults", c, err)
	}
	examples := strings.ReplaceAll(reference(t), "\n#= ", "\n")
	c, err := Parse([]byte(examples))
	want := []Cabling{{"ethernet:eth0", Frame{ipx.LLC8022, true}, Network{0x22}}}
	if err != nil || c.Name.Text != "OFFICE" || c.InternalNetwork.Network != 0xC0DE0001 || !reflect.DeepEqual(c.Networks, want) {
		t.Errorf("its examples give %+v, %v", c, err)
	}
	var visit func(path []string)
	visit = func(path []string) {
		for key := range keysOf(path) {
			if !strings.Contains(examples, "\n"+key+" = ") && !strings.Contains(examples, "["+key+"]") {
				t.Errorf("the reference file lacks %s", key)
			}
			visit(append(path, key))
		}
	}
	visit(nil)
}

func TestAsEditorsSaveIt(t *testing.T) {
	const clean = "name = \"office\"\n\n[printing]\npoll_time = 90\n"
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	for _, saved := range []string{clean, crlf, "\uFEFF" + crlf, crlf + "\x1a", utf16, strings.ToUpper(clean)} {
		if c, err := Parse([]byte(saved)); err != nil || c.Name.Text != "OFFICE" || c.Printing.PollTime.Duration != 90*time.Second {
			t.Errorf("%q gives %+v, %v", saved, c, err)
		}
	}
}

func TestKeysInTwoLetterCasesLoseNothing(t *testing.T) {
	c, err := Parse([]byte("[[volume]]\nname = 'AA'\npath = '/A'\n[[VOLUME]]\nNAME = 'BB'\npath = '/B'\n"))
	if err != nil || len(c.Volumes) != 2 || c.Volumes[0].Name.Text != "AA" || c.Volumes[1].Path != "/B" {
		t.Errorf("got %+v, %v", c.Volumes, err)
	}
	if _, err := Parse([]byte("name = 'ONE'\nNAME = 'TWO'\n")); err == nil || !strings.Contains(err.Error(), "once") {
		t.Errorf("two names give %v", err)
	}
}

func TestErrorsNameLineAndCure(t *testing.T) {
	for text, cure := range map[string]string{
		`title = "X"`:                         "use name, code_page",
		"[printing]\nname = \"AB\"":           "in [printing], use max_servers_active",
		"[printer]":                           "unknown key printer",
		`name = "MY SERVER"`:                  "use 2 to 47",
		`code_page = true`:                    "give its number",
		`code_page = 4.5`:                     "give its number",
		`name = ["AB"]`:                       "one value",
		`name = OFFICE`:                       `key = "text"`,
		`code_page = 1252`:                    "use one of [437",
		`ethernet = "eth0"`:                   "a list",
		`dosbox = [10213]`:                    "each item in quotes",
		`allow_unencrypted_passwords = "yes"`: "true or false",
		`internal_network = "0"`:              "hexadecimal",
		"[history]\nmax_age = \"week\"":       `"7d"`,
		"[history]\nmax_megabytes = -1":       "whole number",
		"[[network]]\nframe = \"802.5\"":      "Ethernet_802.2",
		"name = \"AB\"\nname = \"CD\"":        "once",
	} {
		line := "line 2"
		if strings.Contains(text, "\n") {
			line = "line 3"
		}
		_, err := Parse([]byte("# settings\n" + text + "\n"))
		if err == nil || !strings.Contains(err.Error(), line) || !strings.Contains(err.Error(), cure) {
			t.Errorf("%q: %v; want %s and %q", text, err, line, cure)
		}
	}
}
