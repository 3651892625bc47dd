package job

import (
	"bytes"

	"github.com/entrain/entrain/netsim"
)

// A Link is a simulated link, in the forms that netsim reads.
type Link struct {
	Terms string
	Trace []byte
}

// Given reports whether there is a link to simulate.
func (l Link) Given() bool { return l.Terms != "" || l.Trace != nil }

// Parse returns the link.
func (l Link) Parse() (netsim.Link, error) {
	link, err := netsim.ParseLink(l.Terms)
	if err == nil && l.Trace != nil {
		link.Trace, err = netsim.ReadTrace(bytes.NewReader(l.Trace))
	}
	return link, err
}
