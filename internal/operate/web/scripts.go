package web

import (
	"ncpd/internal/operate/admin"
)

func loadScript(v *visit) (any, error) { return admin.ShowScript.Call(v.Visitor, v.Query("user")) }

func saveScript(v *visit) (string, error) {
	version := v.field("version")
	_, err := admin.SaveScript.Call(v.Visitor, admin.LoginScript{User: v.Query("user"), Script: v.form.Get("script-" + version), Version: version})
	return "The script is saved. It runs at the next login.", err
}
