//go:build entrain_dev && js

package glue

import (
	"bytes"
	"encoding/base64"
	"syscall/js"

	"github.com/entrain/entrain/internal/panel"
	"github.com/entrain/entrain/netsim"
)

// page is what the dev server's script left for the client.
var page = js.Global().Get("entrainDev")

func init() {
	if page.Truthy() {
		panel.SetLink(link())
	}
}

// link returns what --link asked for. The command has checked it.
func link() netsim.Link {
	l, _ := netsim.ParseLink(page.Get("link").String())
	if trace := page.Get("trace"); trace.Truthy() {
		text, _ := base64.StdEncoding.DecodeString(trace.String())
		l.Trace, _ = netsim.ReadTrace(bytes.NewReader(text))
	}
	return l
}
