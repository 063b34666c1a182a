package account

import "testing"

func TestHoursAsPeopleTypeThem(t *testing.T) {
	for text, want := range map[string]string{
		"ANY":                       "any",
		"sun-sat":                   "any",
		" mon-TUE  8-17:30 ,Sat":    "Mon 8:00-17:30, Tue 8:00-17:30, Sat 0:00-24:00",
		"Sat 22:00-2:00":            "Sun 0:00-2:00, Sat 22:00-24:00",
		"Sat-Sun 09:30-10, Mon 1-2": "Sun 9:30-10:00, Mon 1:00-2:00, Sat 9:30-10:00",
		"Mon 8:15-9":                "",
		"Mon 8-25":                  "",
		"Mun":                       "",
		"":                          "",
	} {
		hours, err := ParseHours(text)
		again, _ := ParseHours(hours.String())
		if (err != nil) != (want == "") || err == nil && (hours.String() != want || again != hours) {
			t.Errorf("%q gives %v, %v; want %q", text, hours, err, want)
		}
	}
}

func TestPlacesAsPeopleTypeThem(t *testing.T) {
	for text, want := range map[string]string{"22": "00000022", "c0de:1b": "0000C0DE:00000000001B", "0": "", "22:": "", "123456789": ""} {
		if place, err := ParsePlace(text); (err != nil) != (want == "") || err == nil && place.String() != want {
			t.Errorf("%q gives %v, %v; want %q", text, place, err, want)
		}
	}
}
